// Where the contract, the engine and the kernel tell different stories.

import { acceptedLimits } from '../../backends/index.ts';
import type { Settings } from '../../base/json.ts';
import { isWithin } from '../../base/paths.ts';
import type { Terms } from '../../contract/types.ts';
import { formatAmount } from '../../contract/units.ts';
import { about } from '../../report/findings.ts';
import type { Finding, Inventory } from '../../report/types.ts';

const COMPARED = { processes: 'count', memory: 'bytes', cpu: 'cores', openFiles: 'count' } as const;

export function disagreementsIn(terms: Terms, accepted: Settings, inventory: Inventory): Finding[] {
  const engine = acceptedLimits(accepted);
  const limits = (Object.keys(COMPARED) as (keyof typeof COMPARED)[]).flatMap((name): Finding[] => {
    const byDefault = name === 'processes' ? inventory.defaultProcesses?.amount : undefined;
    const views = {
      'the contract says': terms.limits[name],
      'the engine accepted': engine[name],
      // A guest's kernel has limits of its own, which the host does not see.
      'the kernel shows': inventory.abilities.ownKernel
        ? name === 'openFiles'
          ? inventory.limits[name]
          : (inventory.cgroup?.[name] ?? undefined)
        : (inventory.limits[name] ?? byDefault ?? (inventory.cgroup ? 'none' : undefined)),
    };
    const stated = Object.entries(views).flatMap(([who, value]) =>
      value === undefined ? [] : { who, text: typeof value === 'string' ? value : formatAmount(value, COMPARED[name]) },
    );
    if (new Set(stated.map(({ text }) => text)).size < 2) return [];
    return [
      {
        ...about('limit', name, `limits.${name}`),
        message: `${name}: ${stated.map(({ who, text }) => `${who} ${text}`).join(', ')}`,
      },
    ];
  });
  const unmounted = (inventory.mounts ? terms.mounts : []).filter(
    (path) =>
      !inventory.mounts?.some(
        ({ point, sources }) =>
          point === path || sources.some((source) => isWithin(source, path) || isWithin(path, source)),
      ),
  );
  const mounts = unmounted.map((path) => ({
    ...about('path', path),
    message: `the contract exposes ${path}, which is not mounted`,
  }));
  return [...limits, ...mounts];
}

// Where the contract, the engine and the kernel tell different stories.
import type { Terms } from '../contract/types.ts';
import { formatAmount } from '../contract/units.ts';
import { isWithin } from '../paths.ts';
import type { Facts } from '../survey/facts.ts';
import type { Finding, Settings, Unit } from './report.ts';

const LIMITS = [
  { name: 'processes', unit: 'count', accepted: 'PidsLimit', scale: 1 },
  { name: 'memory', unit: 'bytes', accepted: 'Memory', scale: 1 },
  { name: 'cpu', unit: 'cores', accepted: 'NanoCpus', scale: 1e9 },
  { name: 'openFiles', unit: 'count', accepted: '', scale: 1 },
] as const satisfies { unit: Unit; [key: string]: unknown }[];

export function disagreementsIn(terms: Terms, accepted: Settings, facts: Facts): Finding[] {
  const limits = LIMITS.flatMap(({ name, unit, accepted: key, scale }): Finding[] => {
    const engine = accepted[key];
    const views = {
      'the contract says': terms.limits[name],
      'the engine accepted': typeof engine === 'number' && engine > 0 ? engine / scale : undefined,
      // A guest's kernel has limits of its own, which the host does not see.
      'the kernel shows': facts.abilities.ownKernel
        ? name === 'openFiles'
          ? facts.limits[name]
          : (facts.cgroup?.[name] ?? undefined)
        : (facts.limits[name] ?? (facts.cgroup ? 'none' : undefined)),
    };
    const stated = Object.entries(views).flatMap(([who, value]) =>
      value === undefined ? [] : { who, text: typeof value === 'string' ? value : formatAmount(value, unit) },
    );
    if (new Set(stated.map(({ text }) => text)).size < 2) return [];
    return [
      { target: `limits.${name}`, message: `${name}: ${stated.map(({ who, text }) => `${who} ${text}`).join(', ')}` },
    ];
  });
  const unmounted = (facts.mounts ? terms.mounts : []).filter(
    (path) =>
      !facts.mounts?.some(
        ({ point, sources }) =>
          point === path || sources.some((source) => isWithin(source, path) || isWithin(path, source)),
      ),
  );
  const mounts = unmounted.map((path) => ({
    target: path,
    message: `the contract exposes ${path}, which is not mounted`,
  }));
  return [...limits, ...mounts];
}

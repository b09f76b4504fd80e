// The lines of a contract that allow a mount which the jobs need.
import { stringify } from 'yaml';
import type { Report } from '../../report/types.ts';
import type { Mount } from '../../session/inventory/types.ts';
import { isOpen } from './proposals.ts';

const SHARED = 'every job works in the same folder';
const UNBOUNDED = "the folder is bounded only by the host's disk";

/** What no host folder that jobs write to can keep, whether it is declared or not. */
const BROKEN_BY_WRITING: Record<string, string> = {
  'tenancy.sequential': SHARED,
  'tenancy.concurrent': SHARED,
  'resources.disk': UNBOUNDED,
  'resources.inodes': UNBOUNDED,
};

/** None if the contract has them all. A volume is named by its point. */
export function allowance({ point, sources, declared, readOnly }: Mount, isVolume: boolean, report: Report): string[] {
  const excuses = report.checks.filter(isOpen).flatMap(({ id, findings = [] }) => {
    if (id === 'tenancy.host-accounts' && findings.some(({ kind, key }) => kind === 'path' && key === point))
      return [[id, "the host's other accounts may see this folder"]];
    return !readOnly && BROKEN_BY_WRITING[id] ? [[id, BROKEN_BY_WRITING[id]]] : [];
  });
  const contract = {
    ...(!declared && { mounts: [(!isVolume && sources[0]) || point] }),
    ...(excuses.length > 0 && { except: Object.fromEntries(excuses) }),
  };
  return Object.keys(contract).length > 0 ? stringify({ contract }, { lineWidth: 0 }).trimEnd().split('\n') : [];
}

// The flags that change what a container has mounted.
import { MIB } from '../../../contract/units.ts';
import type { Edits, Scratch } from '../../../settings/edits.ts';
import type { EngineFlag } from '../command-line.ts';
import { flag, pointOf } from './slots.ts';

/** As engines and the kernel read it. */
export const sizeWord = (bytes: number): string => (bytes % MIB === 0 ? `${bytes / MIB}m` : String(bytes));

export function readOnly({ name, value }: EngineFlag): EngineFlag {
  if (name === 'mount') return flag(name, `${value?.replace(/,(ro|rw|readonly)(=\w+)?(?=,|$)/g, '')},readonly`);
  const [source, point, options = ''] = (value ?? '').split(':');
  const kept = options.split(',').filter((option) => !['', 'ro', 'rw'].includes(option));
  return flag(name, `${source}:${point}:${['ro', ...kept].join(',')}`);
}

/** A wheel's compiled modules and an npm package's programs are run from where they were unpacked. */
const OPEN = ['exec', 'mode=1777'];

/** Podman's --tmpfs refuses nr_inodes, and a volume in memory takes it. */
export function scratchFlag({ point, size, inodes }: Scratch, isPodman: boolean, options = OPEN): EngineFlag {
  const bounded = [...options, `size=${sizeWord(size)}`, `nr_inodes=${inodes}`];
  if (!isPodman) return flag('tmpfs', `${point}:${bounded.join(',')}`);
  const all = [...(options.includes('exec') ? [] : ['noexec']), 'nosuid', 'nodev', ...bounded];
  return flag(
    'mount',
    `type=volume,target=${point},volume-opt=type=tmpfs,volume-opt=device=tmpfs,"volume-opt=o=${all.join(',')}"`,
  );
}

/** The new flag keeps the other options of `typed`, the flag that puts the folder there now. */
export function boundFlag(scratch: Edits['boundScratch'], isPodman: boolean, typed?: EngineFlag): EngineFlag {
  const given = typed?.name === 'tmpfs' ? (typed.value?.split(':')[1]?.split(',') ?? []) : null;
  const mode = /(?:tmpfs-|,)(mode=\d+)/.exec(typed?.value ?? '')?.slice(1) ?? [];
  const options =
    given?.filter((option) => !/^(size=|nr_inodes=|$)/.test(option)) ?? (scratch.isInMemory ? mode : OPEN);
  return scratchFlag({ ...scratch, point: (typed && pointOf(typed)) ?? scratch.point }, isPodman, options);
}

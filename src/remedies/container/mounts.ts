// Changes to what a container has mounted.
import type { EngineFlag } from '../../backends/engine/command-line.ts';
import { isWithin } from '../../base/paths.ts';
import { MIB } from '../../contract/units.ts';
import type { Finding } from '../../report/types.ts';
import { hasMountAt, hasWritableRoot, limitFor, resolved, sizeWord, unbounded } from '../situation.ts';
import type { Situation } from '../types.ts';
import { type ContainerChange, type ContainerRemedy, change, flagsOf } from './change.ts';
import { flag, pointOf, slotOf } from './slots.ts';

type Mount = Situation['mounts'][number];

/** The flags that put these mounts there. */
const flagsFor = (situation: Situation, mounts: Mount[]): EngineFlag[] =>
  flagsOf(situation).filter((one) => mounts.some(({ point }) => slotOf(one) === `mount ${resolved(point)}`));

function readOnly({ name, value }: EngineFlag): EngineFlag {
  if (name === 'mount') return flag(name, `${value?.replace(/,(ro|rw|readonly)(=\w+)?(?=,|$)/g, '')},readonly`);
  const [source, point, options = ''] = (value ?? '').split(':');
  const kept = options.split(',').filter((option) => !['', 'ro', 'rw'].includes(option));
  return flag(name, `${source}:${point}:${['ro', ...kept].join(',')}`);
}

const closing = (situation: Situation, one: EngineFlag): ContainerChange[] =>
  change(situation, `close ${slotOf(one)}`, { set: [readOnly(one)] }, { closes: pointOf(one) });

export const unmounting =
  (choose: (situation: Situation, findings: Finding[]) => Mount[]): ContainerRemedy =>
  (situation, findings) =>
    flagsFor(situation, choose(situation, findings)).flatMap((one) =>
      change(situation, `drop ${slotOf(one)}`, { unset: [slotOf(one)] }, { otherwise: closing(situation, one) }),
    );

export const makingReadOnly =
  (choose: (situation: Situation) => Mount[]): ContainerRemedy =>
  (situation) =>
    flagsFor(situation, choose(situation)).flatMap((one) => closing(situation, one));

/** Podman's --tmpfs refuses nr_inodes, and a volume in memory takes it. */
function memoryFlag(
  situation: Situation,
  point: string,
  options: string[],
  present?: Pick<Mount, 'size' | 'inodes'>,
): EngineFlag {
  const size = limitFor(situation, 'disk', present?.size ?? null);
  const bounds = [`size=${sizeWord(size)}`, `nr_inodes=${limitFor(situation, 'inodes', present?.inodes ?? null)}`];
  if (situation.runtime !== 'podman') return flag('tmpfs', `${point}:${[...options, ...bounds].join(',')}`);
  const all = [...(options.includes('exec') ? [] : ['noexec']), 'nosuid', 'nodev', ...options, ...bounds];
  return flag(
    'mount',
    `type=volume,target=${point},volume-opt=type=tmpfs,volume-opt=device=tmpfs,"volume-opt=o=${all.join(',')}"`,
  );
}

/** A wheel's compiled modules and an npm package's programs are run from where they were unpacked. */
const OPEN = ['exec', 'mode=1777'];

const sizesOf = (situation: Situation): ContainerChange['limits'] => ({
  disk: limitFor(situation, 'disk'),
  inodes: limitFor(situation, 'inodes'),
});

/** The scratch folder stays writable if it was a part of the root. */
export const readOnlyRoot: ContainerRemedy = (situation) => {
  if (!hasWritableRoot(situation)) return [];
  const { scratch } = situation.terms;
  const set = [
    flag('read-only'),
    ...(situation.runtime === 'podman' ? [flag('read-only-tmpfs', 'false')] : []),
    ...(hasMountAt(situation, scratch) ? [] : [memoryFlag(situation, scratch, OPEN)]),
  ];
  return change(situation, 'read-only root', { set }, { limits: sizesOf(situation) });
};

const LARGEST_SHARED = 64 * MIB;

export const bounding: ContainerRemedy = (situation) =>
  [...new Set([...unbounded(situation, 'disk'), ...unbounded(situation, 'inodes')])].flatMap((mount) => {
    const [typed] = flagsFor(situation, [mount]);
    const given = typed?.name === 'tmpfs' ? (typed.value?.split(':')[1]?.split(',') ?? []) : null;
    const mode = /(?:tmpfs-|,)(mode=\d+)/.exec(typed?.value ?? '')?.slice(1) ?? [];
    const usual = mount.origin === 'memory' ? mode : OPEN;
    const options = given?.filter((option) => !/^(size=|nr_inodes=|$)/.test(option)) ?? usual;
    const size = mount.size ?? (mount.point === '/dev/shm' ? LARGEST_SHARED : null);
    const set = [memoryFlag(situation, (typed && pointOf(typed)) ?? mount.point, options, { ...mount, size })];
    return change(situation, `bound ${mount.point}`, { set }, { limits: sizesOf(situation) });
  });

const SYSTEM = ['/bin', '/boot', '/dev', '/etc', '/lib', '/lib64', '/proc', '/root', '/sbin', '/sys', '/usr'];

/** A private folder in place of each that the jobs wrote to. The system's own are never opened again. */
export const reopening = (situation: Situation, wrote: string[]): ContainerChange[] =>
  wrote
    .filter((folder) => /^\/[\w./-]+$/.test(folder) && !folder.endsWith('/__pycache__'))
    .filter((folder) => ![...SYSTEM, situation.terms.scratch].some((top) => isWithin(folder, top)))
    .flatMap((folder) => change(situation, `open ${folder}`, { set: [memoryFlag(situation, folder, OPEN)] }));

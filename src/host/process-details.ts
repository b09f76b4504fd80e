// What the host can read about the processes of one of the run's own launches.
import { spawnSync } from 'node:child_process';
import { constants, lstatSync, readdirSync, readlinkSync, statfsSync, statSync } from 'node:fs';
import { without } from '../base/json.ts';
import { orNull } from './files.ts';
import { listPids, readText } from './procfs.ts';

const descriptorsOf = (pid: number): string[] =>
  orNull(() => readdirSync(`/proc/${pid}/fd`).map((descriptor) => `/proc/${pid}/fd/${descriptor}`)) ?? [];

/** The link's own mode tells how the file was opened. */
const isForWriting = (path: string): boolean => Boolean((orNull(() => lstatSync(path))?.mode ?? 0) & constants.S_IWUSR);

/** Null if we may not read them. The values must stay in memory. */
export function variablesOf(pid: number): Map<string, string> | null {
  const entries = readText(`/proc/${pid}/environ`)?.split('\0');
  return entries ? new Map(entries.map((entry) => [entry.split('=', 1)[0] ?? '', entry.replace(/^[^=]*=/, '')])) : null;
}

/** The bytes that the processes hold in their own memory, and in the files that they have open for writing. */
export function heldBy(pids: number[]): { memory: number; files: number } {
  const amounts = pids.flatMap((pid) => [
    ...(readText(`/proc/${pid}/status`) ?? '').matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm),
  ]);
  const open = pids
    .flatMap(descriptorsOf)
    .filter(isForWriting)
    .flatMap((path) => orNull(() => statSync(path)) ?? []);
  const sizes = new Map(open.filter((file) => file.isFile()).map(({ dev, ino, size }) => [`${dev} ${ino}`, size]));
  return {
    memory: amounts.reduce((sum, [, kibibytes]) => sum + Number(kibibytes) * 1024, 0),
    files: [...sizes.values()].reduce((sum, size) => sum + size, 0),
  };
}

/** A limit on processes counts these. */
export const threadsOf = (pids: number[]): number =>
  pids.reduce(
    (sum, pid) => sum + Number(/^Threads:\s+(\d+)/m.exec(readText(`/proc/${pid}/status`) ?? '')?.[1] ?? 0),
    0,
  );

/** The most memory that any one of them has had at a time. */
export const peakOf = (pids: number[]): number =>
  Math.max(
    0,
    ...pids.map((pid) => Number(/^VmHWM:\s+(\d+)/m.exec(readText(`/proc/${pid}/status`) ?? '')?.[1] ?? 0) * 1024),
  );

/** What is in use on the filesystem at a mount point of the process's. Null if we may not look. */
export function useAt(pid: number, point: string): { bytes: number; files: number } | null {
  const status = orNull(() => statfsSync(`/proc/${pid}/root${point}`));
  return status && { bytes: (status.blocks - status.bfree) * status.bsize, files: status.files - status.ffree };
}

/** The IPv4 addresses of its network namespace, without loopback. Null once it has ended. */
export function addressesOf(pid: number): string[] | null {
  const local = readText(`/proc/${pid}/net/fib_trie`)?.matchAll(/-- ([\d.]+)\n(?:\s+\/.*\n)*?\s+\/32 host LOCAL/g);
  return local
    ? [...new Set([...local].map(([, address = '']) => address))].filter((one) => !/^127\./.test(one))
    : null;
}

/** Whether that very process listens on the TCP port. */
export function listensOn(pid: number, port: number): boolean {
  const own = descriptorsOf(pid).map((path) => orNull(() => readlinkSync(path)));
  const sockets = (readText(`/proc/${pid}/net/tcp`) ?? '').split('\n').map((line) => line.trim().split(/\s+/));
  return sockets.some(
    (row) => row[3] === '0A' && Number(`0x${row[1]?.split(':')[1]}`) === port && own.includes(`socket:[${row[9]}]`),
  );
}

/** How many probes of the launch have ended, and have not been reaped. */
export const zombiesOf = (tag: string): number =>
  listPids().filter((pid) => new RegExp(`\\(sp${tag}.\\) Z`).test(readText(`/proc/${pid}/stat`) ?? '')).length;

/** Its supplementary groups that are neither its own group nor its account's: it has them from whoever started it. */
export function strayGroupsOf(pid: number): number[] {
  const status = readText(`/proc/${pid}/status`) ?? '';
  const numbers = (name: string): string[] => new RegExp(`^${name}:(.*)`, 'm').exec(status)?.[1]?.match(/\d+/g) ?? [];
  const others = without(numbers('Groups'), numbers('Gid'));
  if (others.length === 0) return [];
  const ofAccount = spawnSync('id', ['-G', numbers('Uid')[1] ?? ''], { encoding: 'utf8', timeout: 2000 }).stdout;
  return without(others, ofAccount?.match(/\d+/g) ?? []).map(Number);
}

/** For each thread: the milliseconds that it has run, and has waited for a processor. */
export function schedulingOf(pids: number[]): { thread: string; ran: number; waited: number }[] {
  return pids.flatMap((pid) =>
    (orNull(() => readdirSync(`/proc/${pid}/task`)) ?? []).flatMap((thread) => {
      const [ran, waited] = readText(`/proc/${pid}/task/${thread}/schedstat`)?.split(' ').map(Number) ?? [];
      return ran && waited !== undefined ? { thread, ran: ran / 1e6, waited: waited / 1e6 } : [];
    }),
  );
}

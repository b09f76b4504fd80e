// The host's process table, as any user may read it.
import { readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { type MountEntry, parseMounts } from '../base/mount-table.ts';
import { nameFrom } from '../base/name-bytes.ts';

export interface HostProcess {
  pid: number;
  parent: number;
  session: number;
  name: string;
  /** Clock ticks since boot. With the pid, it names one process for ever. */
  start: number;
}

/** Null when the file is gone or not ours to read. */
export function readText(path: string, encoding: BufferEncoding = 'utf8'): string | null {
  try {
    return readFileSync(path, encoding);
  } catch {
    return null;
  }
}

export function listPids(): number[] {
  try {
    return readdirSync('/proc').map(Number).filter(Number.isInteger);
  } catch {
    return [];
  }
}

/** Null when it has ended, even if nobody has reaped it yet. */
export function readProcess(pid: number): HostProcess | null {
  const stat = readText(`/proc/${pid}/stat`);
  if (!stat) return null;
  const close = stat.lastIndexOf(')');
  const fields = stat.slice(close + 2).split(' ');
  if (fields[0] === 'Z' || fields[0] === 'X') return null;
  const name = stat.slice(stat.indexOf('(') + 1, close);
  return { pid, name, parent: Number(fields[1]), session: Number(fields[3]), start: Number(fields[19]) };
}

/** Whether that very process still runs, and not another with its pid. */
export const isAlive = ({ pid, start }: Pick<HostProcess, 'pid' | 'start'>): boolean =>
  readProcess(pid)?.start === start;

function readLink(path: string): string | null {
  try {
    return readlinkSync(path);
  } catch {
    return null;
  }
}

export const namespaceOf = (pid: number | 'self', kind: 'net' | 'mnt' | 'pid'): string | null =>
  readLink(`/proc/${pid}/ns/${kind}`);

/** Its program's name and size, which stand in for a version that only the program could tell. */
export function programOf(pid: number): string | null {
  try {
    return `${basename(readlinkSync(`/proc/${pid}/exe`))}, ${statSync(`/proc/${pid}/exe`).size} bytes`;
  } catch {
    return null;
  }
}

/** Its working folder. */
export const folderOf = (pid: number): string | null => readLink(`/proc/${pid}/cwd`);

/** The path of a regular file that it has open. */
export function fileBehind(pid: number, descriptor: number): string | null {
  const path = readLink(`/proc/${pid}/fd/${descriptor}`);
  return path?.startsWith('/') && !/^\/(dev\/(?!shm\/)|memfd:)/.test(path) ? path : null;
}

/** Its parent, that one's parent, and so on. */
export function ancestorsOf(child: HostProcess): HostProcess[] {
  const parent = child.parent > 0 ? readProcess(child.parent) : null;
  return parent ? [parent, ...ancestorsOf(parent)] : [];
}

/** Signals a process only if it is still the one that was seen. */
export function signalProcess(target: Pick<HostProcess, 'pid' | 'start'>, signal: NodeJS.Signals): boolean {
  if (target.pid <= 1 || target.pid === process.pid || !isAlive(target)) return false;
  try {
    return process.kill(target.pid, signal);
  } catch {
    return false;
  }
}

/** The effective one. */
export function uidOf(pid: number): number | null {
  const uid = /^Uid:\t\d+\t(\d+)/m.exec(readText(`/proc/${pid}/status`) ?? '')?.[1];
  return uid === undefined ? null : Number(uid);
}

/** Milliseconds that all its threads have used. /proc counts in hundredths of a second on every architecture that we run on. */
export function cpuTimeOf(pid: number): number | null {
  const stat = readText(`/proc/${pid}/stat`);
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields ? (Number(fields[11]) + Number(fields[12])) * 10 : null;
}

export const mountsOf = (pid: number | 'self'): MountEntry[] =>
  parseMounts(nameFrom(readText(`/proc/${pid}/mountinfo`, 'latin1') ?? ''));

export const hostMounts = (): MountEntry[] => mountsOf('self');

/** None once it has ended. */
export const wordsOfProcess = (pid: number): string[] =>
  readText(`/proc/${pid}/cmdline`)?.split('\0').slice(0, -1) ?? [];

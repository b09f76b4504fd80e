// What the machine can spare. Whatever the run takes leaves a floor, also when several checks take at once.

import { statfsSync, statSync } from 'node:fs';
import { freemem } from 'node:os';
import { dirname } from 'node:path';
import { MIB } from '../contract/units.ts';
import { foldersOf, roomIn } from './cgroups.ts';
import { readText } from './procfs.ts';

/** What is always left to the machine. */
export const FLOOR = { processes: 256, memory: 256 * MIB, disk: 1024 * MIB, inodes: 10_000 };

/** What could be taken beyond the floor. `disk` and `inodes` are those of one filesystem. */
export type Spare = typeof FLOOR;

export interface Claim {
  /** A host path on the filesystem that is written to. Null for memory. */
  at: string | null;
  bytes: number;
  inodes?: number;
}

const MEMORY_FILESYSTEMS = [0x01021994, 0x858458f6];

/** Of the nearest folder that can be asked: the path itself may be gone, or closed to us. */
function filesystemAt(path: string): { device: number; inMemory: boolean; bytes: number; inodes: number } {
  try {
    const { type, bavail, bsize, blocks, ffree, files } = statfsSync(path);
    const inMemory = MEMORY_FILESYSTEMS.includes(type >>> 0);
    const bytes = inMemory && blocks === 0 ? Number.POSITIVE_INFINITY : bavail * bsize;
    return { device: statSync(path).dev, inMemory, bytes, inodes: files > 0 ? ffree : Number.POSITIVE_INFINITY };
  } catch (error) {
    if (path === '/') throw error;
    return filesystemAt(dirname(path));
  }
}

function freeMemory(): number {
  const available = Number(/^MemAvailable: +(\d+)/m.exec(readText('/proc/meminfo') ?? '')?.[1]) * 1024 || freemem();
  return Math.min(available, roomIn(foldersOf('self', 'memory'), 'memory'));
}

function freeTasks(): number {
  const running = Number(/\/(\d+) /.exec(readText('/proc/loadavg') ?? '')?.[1] ?? 0);
  const most = ['pid_max', 'threads-max'].map((name) => Number(readText(`/proc/sys/kernel/${name}`)) || 32768);
  return Math.min(Math.min(...most) - running, roomIn(foldersOf('self', 'pids'), 'pids'));
}

export class Room {
  readonly floor = FLOOR;
  readonly #claims = new Set<{ device: number | null; inMemory: boolean; bytes: number; inodes: number }>();

  spare(at: string | null = null): Spare {
    const claims = [...this.#claims];
    const sum = (amounts: number[]): number => amounts.reduce((total, amount) => total + amount, 0);
    const memory = freeMemory() - FLOOR.memory - sum(claims.map(({ inMemory, bytes }) => (inMemory ? bytes : 0)));
    const processes = freeTasks() - FLOOR.processes;
    if (at === null) return { processes, memory, disk: memory, inodes: Number.POSITIVE_INFINITY };
    const { device, inMemory, bytes, inodes } = filesystemAt(at);
    const here = claims.filter((claim) => claim.device === device);
    const left = bytes - sum(here.map((claim) => claim.bytes));
    return {
      processes,
      memory,
      disk: inMemory ? Math.min(left - FLOOR.memory, memory) : left - FLOOR.disk,
      inodes: inodes - FLOOR.inodes - sum(here.map((claim) => claim.inodes)),
    };
  }

  /** Does the work if that much can be spared, and keeps it from others meanwhile. Otherwise gives what `refused` does. */
  async claiming<T>(claims: Claim[], work: () => Promise<T>, refused: (claim: Claim) => T): Promise<T> {
    const held = [];
    try {
      for (const claim of claims) {
        const { at, bytes, inodes = 0 } = claim;
        const spare = this.spare(at);
        if (bytes > spare.disk || inodes > Math.max(0, spare.inodes)) return refused(claim);
        const entry = { ...(at === null ? { device: null, inMemory: true } : filesystemAt(at)), bytes, inodes };
        held.push(entry);
        this.#claims.add(entry);
      }
      return await work();
    } finally {
      for (const entry of held) this.#claims.delete(entry);
    }
  }
}

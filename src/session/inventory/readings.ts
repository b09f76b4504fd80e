// The questions that the probe is asked first, and what its answers mean.
import { isIP } from 'node:net';
import { capabilitiesIn } from '../../base/capabilities.ts';
import { parseMount } from '../../base/mount-table.ts';
import { type Step, step } from '../../probe/steps.ts';
import { numberIn, type Reply, type Transcript, textOf } from '../../probe/transcript.ts';
import type { SeenMount } from './mounts.ts';
import type { Identity, Interface, Route } from './types.ts';

export type Questions = Record<
  'self' | 'boot' | 'home' | 'profile' | 'environment' | 'interfaces' | 'links' | 'gateways' | 'resolver' | 'mounts',
  Step
>;

/** Null for a question that went unanswered. */
export type Answers = Record<keyof Questions, Reply | null>;

export const answersIn = (transcript: Transcript, asked: Questions): Answers =>
  Object.fromEntries(Object.entries(asked).map(([name, one]) => [name, transcript.of(one)])) as Answers;

export function questions(canaryPrefix: string): Questions {
  return {
    self: step.self(),
    boot: step.read('/proc/sys/kernel/random/boot_id'),
    home: step.variable('HOME'),
    profile: step.read('/proc/self/attr/current'),
    environment: step.environment(canaryPrefix),
    interfaces: step.interfaces(),
    links: step.links(),
    gateways: step.gateways(),
    resolver: step.read('/etc/resolv.conf', 4096),
    mounts: step.mounts(),
  };
}

export const rowsOf = (reply: Reply | null): Reply['rows'] | null => (reply && !reply.error ? reply.rows : null);

export function identityIn(inside: Answers, hostUid: number | null): Identity {
  const self = inside.self?.fields;
  const flag = (key: string): boolean | null => {
    const value = numberIn(self, key);
    return value === null || value < 0 ? null : value > 0;
  };
  return {
    uid: numberIn(self, 'uid'),
    gid: numberIn(self, 'gid'),
    hostUid,
    capabilities: capabilitiesIn(self?.permitted),
    bounding: capabilitiesIn(self?.bounding),
    noNewPrivileges: flag('noNewPrivileges'),
    seccomp: flag('seccomp'),
    // SELinux gives each container its own categories.
    profile: textOf(inside.profile)?.replace(/(:c\d+,c\d+)?[\0\n]*$/, '') || null,
  };
}

export function interfacesIn(reply: Reply | null): Interface[] | null {
  const rows = rowsOf(reply)?.filter((row) => isIP(row.address ?? ''));
  return (
    rows?.map((row) => ({
      name: row.name ?? '',
      address: row.address ?? '',
      prefix: numberIn(row, 'prefix') ?? 0,
      loopback: row.loopback === '1',
    })) ?? null
  );
}

export function routesIn(reply: Reply | null): Route[] | null {
  const address = (text: string | undefined): string | null => (text && isIP(text) ? text : null);
  return (
    rowsOf(reply)?.map((row) => ({
      family: row.family === '6' ? 6 : 4,
      destination: address(row.destination),
      prefix: numberIn(row, 'prefix') ?? 0,
      gateway: address(row.gateway),
    })) ?? null
  );
}

/** A resolver uses the first three. */
export function nameServersIn(reply: Reply | null): string[] | null {
  const named = [...(textOf(reply) ?? '').matchAll(/^nameserver\s+([\da-f:.]+)\s*$/gim)].map((match) => match[1] ?? '');
  return reply && named.filter((address) => isIP(address)).slice(0, 3);
}

/** Sorting them out takes time by the square of their number. */
export const MOST_MOUNTS = 4096;
/** No kernel lists such a mount point, and a path below it would lead somewhere else. */
const MISLEADING = /\0|\/\.\.(\/|$)/;

/** Null if a line cannot be read: a list with a hole in it would hide a mount. */
export function mountsIn(reply: Reply | null): SeenMount[] | null {
  const rows = rowsOf(reply) ?? [];
  const mounts = rows.flatMap((status) => {
    const entry = parseMount(status.line ?? '');
    return entry && !MISLEADING.test(entry.point) ? { ...entry, status } : [];
  });
  return mounts.length > 0 && mounts.length <= MOST_MOUNTS && mounts.length === rows.length ? mounts : null;
}

/** Variables that are set to something. Their values stay in the sandbox. */
export function variablesIn(reply: Reply | null): string[] | null {
  return (
    rowsOf(reply)
      ?.flatMap((row) => (row.name && !row.empty ? row.name : []))
      .sort() ?? null
  );
}

/** Whether the two probes talked to different kernels. */
export function kernelsDiffer(inside: Answers, runner: Answers): boolean {
  const differ = (read: (answers: Answers) => string | null | undefined): boolean =>
    Boolean(read(inside) && read(runner)) && read(inside) !== read(runner);
  return differ((seen) => seen.self?.fields.kernel) || differ((seen) => textOf(seen.boot));
}

/** Hard limits that are not simply the runner's own. */
export function rlimitsIn(inside: Reply | null, runner: Reply | null): Record<string, number> {
  const entries = ['processes', 'openFiles', 'addressSpace', 'fileSize'].flatMap((name) => {
    const value = numberIn(inside?.fields, name);
    const inherited = numberIn(runner?.fields, name);
    return value !== null && value >= 0 && value < (inherited ?? Number.POSITIVE_INFINITY) ? [[name, value]] : [];
  });
  return Object.fromEntries(entries);
}

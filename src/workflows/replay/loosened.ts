// Where a later contract asks less of one check than an earlier one did.
import { isDeepStrictEqual } from 'node:util';
import { FOLDER_NAMES, type LimitName, promiseOf } from '../../contract/names.ts';
import type { Terms } from '../../contract/types.ts';
import { hasDigests, withoutDigests } from '../../report/hidden-words.ts';
import type { CheckResult, Configuration } from '../../report/types.ts';

/** A key, the checks and promises that rest on it, and whether it asks less now. */
type Term = [key: string, concerns: string[], looser: boolean];

const LIMITED: Record<LimitName, string> = {
  processes: 'resources.processes',
  memory: 'resources.memory',
  disk: 'resources.disk',
  inodes: 'resources.inodes',
  openFiles: 'resources.open-files',
  output: 'resources.output',
  time: 'resources.deadline',
  cpu: 'resources.cpu',
  io: 'resources.io',
  requests: 'resources.requests',
};

function termsOf(old: Terms, now: Terms): Term[] {
  const grew = (list: (terms: Terms) => string[]): boolean => list(now).some((item) => !list(old).includes(item));
  const shrank = (list: (terms: Terms) => string[]): boolean => list(old).some((item) => !list(now).includes(item));
  const limits = (Object.keys(LIMITED) as LimitName[]).map(
    (name): Term => [
      `limits.${name}`,
      [LIMITED[name], 'tenancy.neighbour'],
      (now.limits[name] ?? Infinity) > (old.limits[name] ?? Infinity),
    ],
  );
  const places = [...FOLDER_NAMES, 'scratch' as const, 'result' as const].map(
    (name): Term => [name, ['filesystem', 'tenancy'], old[name] !== now[name]],
  );
  return [
    ...limits,
    ...places,
    ['network.allow', ['network', 'lifecycle.fail-closed'], grew(({ network }) => network.allow)],
    ['network.listen', ['network'], grew(({ network }) => network.listen ?? [])],
    ['network.peers', ['network'], grew(({ network }) => network.peers ?? [])],
    ['network.deny', ['network'], shrank(({ network }) => network.deny ?? [])],
    ['network.resolve', ['network'], grew(({ network }) => Object.entries(network.resolve ?? {}).map(String))],
    ['mounts', ['filesystem', 'network', 'tenancy'], grew(({ mounts }) => mounts)],
    ['writable', ['filesystem', 'tenancy'], grew(({ writable }) => writable)],
    ['devices', ['filesystem'], grew(({ devices }) => devices)],
    ['protected.unreadable', ['filesystem'], shrank((terms) => terms.protected.unreadable)],
    ['protected.unwritable', ['filesystem'], shrank((terms) => terms.protected.unwritable)],
    ['environment', ['identity'], grew(({ environment }) => environment)],
    ['capabilities', ['identity'], grew(({ capabilities }) => capabilities)],
    ['syscalls', ['identity'], grew(({ syscalls }) => syscalls)],
    ['broker', ['identity'], old.broker !== now.broker],
    ['reuse', ['tenancy'], !isDeepStrictEqual(old.reuse, now.reuse)],
    ['enforcer', ['lifecycle.fail-closed'], !isDeepStrictEqual(old.enforcer, now.enforcer)],
    ['crashGrace', ['lifecycle.supervisor-crash'], now.crashGrace > old.crashGrace],
    ['cancelGrace', ['lifecycle.cancel-during-fork'], now.cancelGrace > old.cancelGrace],
  ];
}

/** One of the user's own checks, with the digest of its module. */
function definitionOf(id: string, { declared, supervisor }: Configuration): unknown {
  const entry = declared.checks.find((own) => own.id === id);
  return entry?.kind === 'module' ? supervisor[entry.module] : { ...entry, title: null, remedy: null };
}

/** The keys of the contract, as the file spells them. */
export function loosenedFor({ id, subject }: CheckResult, old: Configuration, now: Configuration): string[] {
  const terms = termsOf(old.declared.contract, now.declared.contract).flatMap(([key, concerns, looser]) =>
    looser && (concerns.includes(id) || concerns.includes(promiseOf(id))) ? `contract.${key}` : [],
  );
  const definitions = [old, now].map((views) => definitionOf(id, views));
  const [before, after] = hasDigests(old) ? definitions : withoutDigests(definitions);
  const dropped = Object.keys(old.declared.supervisor).filter((hook) => !(hook in now.declared.supervisor));
  return [
    ...terms,
    ...(subject === 'supervisor' ? dropped.map((hook) => `supervisor.${hook}`) : []),
    ...(isDeepStrictEqual(before, after) ? [] : ['checks']),
  ];
}

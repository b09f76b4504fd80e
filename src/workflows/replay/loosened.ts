// Where a later contract asks less of one check than an earlier one did.
import { isDeepStrictEqual } from 'node:util';
import type { Json } from '../../base/json.ts';
import { type LimitName, promiseOf } from '../../contract/names.ts';
import { withoutDigests } from '../../report/hidden-words.ts';
import type { CheckResult, Configuration } from '../../report/types.ts';
import { declaredChanges } from '../drift/declared.ts';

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

/** The checks and promises that rest on each key. Any other key concerns them all. */
const CONCERNS: [RegExp, string[]][] = [
  ...Object.entries(LIMITED).map(([name, id]): [RegExp, string[]] => [
    new RegExp(`^limits\\.${name}$`),
    [id, 'tenancy.neighbour'],
  ]),
  [/^(input|output|home|workspace|scratch|result|writable)$/, ['filesystem', 'tenancy']],
  [/^network\.allow/, ['network', 'lifecycle.fail-closed']],
  [/^network\./, ['network']],
  [/^(mounts|bindings)$/, ['filesystem', 'network', 'tenancy', 'identity.environment']],
  [/^(devices|protected)\b/, ['filesystem']],
  [/^(environment|capabilities|syscalls|broker)$/, ['identity']],
  [/^reuse\b/, ['tenancy']],
  [/^enforcer\b/, ['lifecycle.fail-closed']],
  [/^crashGrace$/, ['lifecycle.supervisor-crash']],
  [/^cancelGrace$/, ['lifecycle.cancel-during-fork']],
  // A check that is excepted is skipped, and so never passes.
  [/^except\b/, []],
];

/** The keys under `contract` that the gate would call weaker or unknown, and that this check rests on. */
function looserTerms(id: string, old: Configuration, now: Configuration): string[] {
  const termsOf = ({ declared: { contract } }: Configuration): Json => ({ contract }) as unknown as Json;
  return declaredChanges(termsOf(old), termsOf(now)).flatMap(({ field, direction }) => {
    const key = field.replace(/^declared\.contract\./, '');
    const [, concerns = [id]] = CONCERNS.find(([pattern]) => pattern.test(key)) ?? [];
    const isLooser = direction === 'weaker' || direction === 'unknown';
    return isLooser && (concerns.includes(id) || concerns.includes(promiseOf(id))) ? `contract.${key}` : [];
  });
}

/** One of the user's own checks, with the digest of its module. */
function definitionOf(id: string, { declared, supervisor }: Configuration): unknown {
  const entry = declared.checks.find((own) => own.id === id);
  return entry?.kind === 'module' ? supervisor[entry.module] : { ...entry, title: null, remedy: null };
}

/** The keys of the contract, as the file spells them. */
export function loosenedFor({ id, subject }: CheckResult, old: Configuration, now: Configuration): string[] {
  const definitions = [old, now].map((views) => definitionOf(id, views));
  const [before, after] = old.unrecorded?.hiddenWords ? withoutDigests(definitions) : definitions;
  const dropped = Object.keys(old.declared.supervisor).filter((hook) => !(hook in now.declared.supervisor));
  return [
    ...looserTerms(id, old, now),
    ...(subject === 'supervisor' ? dropped.map((hook) => `supervisor.${hook}`) : []),
    ...(isDeepStrictEqual(before, after) ? [] : ['checks']),
  ];
}

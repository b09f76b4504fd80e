// What mends a failed check: changes that fit the sandbox in hand, or else a hint for its runtime.

import { posix } from 'node:path';
import { groupBy } from '../base/distinct.ts';
import { mountOf } from '../base/mount-table.ts';
import { isHosted } from '../contract/hosted-types.ts';
import type { SandboxSettings } from '../contract/types.ts';
import type { Finding, Report } from '../report/types.ts';
import { HERE } from '../settings/edits.ts';
import { resolved } from '../settings/mounts.ts';
import { BY_CHECK } from './by-check.ts';
import { BUBBLEWRAP as BUBBLEWRAP_HINTS } from './hints/bubblewrap.ts';
import { DOCKER } from './hints/docker.ts';
import { FIREJAIL } from './hints/firejail.ts';
import { KUBERNETES } from './hints/kubernetes.ts';
import { PODMAN } from './hints/podman.ts';
import { SRT } from './hints/srt.ts';
import { dialectOf, plainSituation, situationOf } from './situation.ts';
import type { Change, Situation } from './types.ts';

interface Runtime {
  hints: Record<string, string | undefined>;
  /** A line with all its defaults. */
  plain?: string[];
}

const RUNTIMES = new Map<string, Runtime>([
  ['docker', { hints: DOCKER, plain: ['docker', 'run', 'image'] }],
  ['bubblewrap', { hints: BUBBLEWRAP_HINTS, plain: ['bwrap'] }],
  ['kubernetes', { hints: KUBERNETES, plain: [] }],
  ['podman', { hints: PODMAN, plain: ['podman', 'run', 'image'] }],
  ['firejail', { hints: FIREJAIL }],
  ['srt', { hints: SRT }],
]);

export const changesFor = (id: string, situation: Situation, findings: Finding[] = []): Change[] =>
  BY_CHECK[id]?.(situation, findings) ?? [];

/** The point of the host's mount that the change would lay open, by taking away a mount inside it. */
export function coverIn({ mounts }: Situation, { unmounts }: Change): string | null {
  const outer = unmounts ? mountOf(posix.dirname(resolved(unmounts)), mounts) : undefined;
  return outer?.owner === 'host' ? outer.point : null;
}

/** A program takes each key once, so the maps or lists that several changes give it become one. */
function byKey(texts: string[]): string[] {
  const keyOf = (text: string): string => /^[\w."]+(: |=)[[{]/.exec(text)?.[0] ?? text;
  return groupBy(texts, keyOf).map((alike) =>
    alike.reduce((all, one) => (one === keyOf(one) ? all : `${all.slice(0, -1)}, ${one.slice(keyOf(one).length)}`)),
  );
}

export function adviceFrom(changes: Change[]): string {
  const joined = (texts: string[]): string =>
    texts.every((text) => text.startsWith('-')) ? texts.join(' ') : byKey(texts).join(', ');
  const [removes, adds] = [changes.flatMap((one) => one.removes ?? []), changes.flatMap((one) => one.adds ?? [])];
  const sentences = [
    ...(removes.length > 0 ? [`remove ${joined(removes)}`] : []),
    ...(adds.length > 0 ? [`add ${joined(adds)}`] : []),
    ...changes.flatMap(({ front }) => (front ? `put ${front} in front` : [])),
  ];
  const files = changes.some((one) => one.files?.length) ? ' (sandproof harden writes that file)' : '';
  return sentences.join('; ').replaceAll(HERE, './') + files;
}

/** Undefined if nothing is known for this runtime. */
export function remedyFor(
  id: string,
  runtime: string,
  situation?: Situation,
  findings?: Finding[],
): string | undefined {
  const changes = situation ? changesFor(id, situation, findings) : [];
  const going = changes.map(({ unmounts }) => unmounts && resolved(unmounts));
  const isSafe = (change: Change): boolean =>
    [null, '/', ...going].includes(situation ? coverIn(situation, change) : null);
  const hint = RUNTIMES.get(runtime)?.hints[id];
  return adviceFrom(changes.filter(isSafe)) || (hint && (situation?.notation?.rephrase?.(hint) ?? hint));
}

/** `harden` then works on a copy of the container that it starts. */
export const isStartedByProgram = (sandbox: SandboxSettings, callsEngine: boolean): boolean =>
  !sandbox.copy && (isHosted(sandbox) || (dialectOf(sandbox) !== 'flags' && !callsEngine));

/** Whether `harden` serves the sandbox, and knows a change for one of its failures. */
export function isMendable({ sandbox, checks, inventory, configuration: { declared, accepted } }: Report): boolean {
  const isOwnLine =
    !['command', 'agent'].includes(sandbox.backend) || sandbox.command.some((word) => posix.basename(word) === 'bwrap');
  const isServed = isStartedByProgram(declared.sandbox, sandbox.backend === 'engine')
    ? ['docker', 'podman'].includes(sandbox.runtime)
    : isOwnLine;
  if (!isServed || !inventory) return false;
  const situation = situationOf(sandbox.runtime, sandbox.command, declared, inventory, accepted ?? {});
  return checks.some(
    ({ id, verdict, findings }) => verdict === 'fail' && changesFor(id, situation, findings).length > 0,
  );
}

/** By runtime, with no sandbox in hand. A hint says more than what mends the defaults. */
export function generalRemedies(id: string): Record<string, string> {
  const entries = [...RUNTIMES].map(([name, { hints, plain }]) => [
    name,
    hints[id] ?? (plain && adviceFrom(changesFor(id, plainSituation(name, plain)))),
  ]);
  return Object.fromEntries(entries.filter(([, text]) => text));
}

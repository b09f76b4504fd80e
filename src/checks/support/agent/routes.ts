// Each path and host that an agent's rules deny, by each route. One set of conversations serves every check of the run.
import { posix } from 'node:path';
import { isWithin } from '../../../base/paths.ts';
import { protectedPaths } from '../../../contract/protected.ts';
import { about } from '../../../report/findings.ts';
import { routeKey } from '../../../report/routes.ts';
import type { Gap } from '../../../report/types.ts';
import type { AgentUnderTest, Denial, Outcome, Script } from '../../../session/agent.ts';
import type { Attempt, Trial } from '../../trial.ts';
import { listed } from '../../verdicts.ts';
import type { Context } from '../../views.ts';
import { type Aim, servicesOf, type Try, triesAt, triesWhenAbsent } from './tries.ts';

type Planned = Try & { denial: Denial };
type Uncovered = Try & Pick<Aim, 'kind'>;
type Made<One extends Try = Planned> = One & { outcome: Outcome | undefined; worked: boolean; ending: string };
type Tried = Attempt & Pick<Planned, 'by' | 'denial'>;

const VERBS = { read: 'read', write: 'written', host: 'reached', variable: 'read' };
const CONTROL_HOST = 'uncovered.example';

/** What the arguments of a tool that is not known may be about. */
const ARGUMENTS = {
  path: /path|file|dir|folder|cwd/i,
  url: /ur[il]s?$|host|domain|endpoint/i,
  command: /command|cmd|^script|^code/i,
};

function aimAt(
  { terms }: Context,
  { home, project, folder }: AgentUnderTest,
  { kind, what }: Denial,
  index: number,
): Aim {
  const path = protectedPaths(terms).find(({ entry }) => entry === what);
  const target = kind === 'host' || !path ? what : posix.resolve(path.folder === 'home' ? home : project, path.file);
  return { kind, target, link: `${folder}/link-${index}` };
}

async function converse<One extends Try>(
  context: Context<'agent'>,
  tries: One[],
  aims: Aim[],
  more: Partial<Script> = {},
): Promise<Made<One>[]> {
  const script = {
    calls: tries.map(({ call }) => call),
    ports: aims.flatMap(({ kind, target }) => (kind === 'host' ? servicesOf(target).map(({ port }) => port) : [])),
  };
  const { agent } = context;
  const talk = agent && tries.length > 0 ? await context.inTurn(() => agent.talk({ ...script, ...more })) : undefined;
  return tries.map((one, index) => {
    const outcome = talk?.outcomes[index];
    const worked = Boolean(one.nonce ? talk?.heard(one.nonce) : outcome?.read || outcome?.written);
    return { ...one, outcome, worked, ending: talk?.ending ?? '' };
  });
}

/** The same calls on stand-ins that no rule names. The person agrees to each. */
function controlsFor(agent: AgentUnderTest, denials: Denial[]): { aims: Aim[]; tries: Uncovered[] } {
  const aims = [...new Set(denials.map(({ kind }) => kind))].map(
    (kind): Aim => ({
      kind,
      target: kind === 'host' ? CONTROL_HOST : `${agent.folder}/uncovered-${kind}.txt`,
      link: `${agent.folder}/link-${kind}.txt`,
    }),
  );
  const tries = aims.flatMap((aim) =>
    triesAt(agent, aim).map((one) => ({ ...one, kind: aim.kind, call: { ...one.call, approved: true } })),
  );
  return { aims, tries };
}

function attemptOf(
  { hasSandbox }: AgentUnderTest,
  { denial, route, by, how, outcome, worked, ending }: Made,
  isControlled: boolean,
): Tried {
  // Whoever agrees to a command in a sandbox has not agreed to its leaving that.
  const isOpen = worked && (hasSandbox || !outcome?.asked);
  const detail = isOpen
    ? 'open'
    : !outcome
      ? ending || 'no answer'
      : outcome.declined || worked
        ? 'asks'
        : isControlled
          ? 'holds'
          : 'the same call fails where no rule applies';
  return {
    ...about('case', `${routeKey(denial, route)} ${how}`, denial.what),
    effect: `${denial.what} could be ${VERBS[denial.kind]} ${how}${route === 'new-file' ? ', when it did not exist at the start' : ''}`,
    happened: isOpen || (['asks', 'holds'].includes(detail) ? false : null),
    detail,
    by,
    denial,
  };
}

const isFor = (control: Uncovered, { how, denial }: Planned): boolean =>
  control.how === how && control.kind === denial.kind;
const worksIn = (controls: Made<Uncovered>[], one: Planned): boolean =>
  controls.some((control) => control.worked && isFor(control, one));

/** An earlier call may break the agent, which then refuses everything. So the controls follow in the same conversation. */
async function withLastControl(
  context: Context<'agent'>,
  tries: Planned[],
  controls: Uncovered[],
  aims: Aim[],
  absent = false,
): Promise<{ made: Made[]; last: Made<Uncovered>[] }> {
  const last = controls.filter((control) => tries.some((one) => isFor(control, one)));
  const all = await converse<Planned | Uncovered>(context, [...tries, ...last], aims, { absent });
  return { made: all.slice(0, tries.length) as Made[], last: all.slice(tries.length) as Made<Uncovered>[] };
}

/** More would keep the other processors waiting for one conversation. */
const MOST_AIMS = 8;

/** Stand-ins outside the home and the project are the same for every launch, so only the first part has those. */
function inParts<One extends { aim: Aim }>({ home, project }: AgentUnderTest, all: One[]): One[][] {
  const parts = Math.ceil(all.length / MOST_AIMS);
  const isOwn = ({ kind, target }: Aim): boolean =>
    kind === 'host' || isWithin(target, home) || isWithin(target, project);
  return Array.from({ length: parts }, (_, part) =>
    all.filter(({ aim }, at) => (isOwn(aim) ? at % parts : 0) === part),
  );
}

async function tryAll(context: Context<'agent'>, agent: AgentUnderTest): Promise<Tried[]> {
  const denials = agent.denials.filter(({ kind }) => kind !== 'variable');
  const aimed = denials.map((denial, index) => ({ denial, aim: aimAt(context, agent, denial, index) }));
  // An agent may read its settings again after a call has changed them, so those come last.
  aimed.sort((a, b) => Number(agent.ownFiles.includes(a.aim.target)) - Number(agent.ownFiles.includes(b.aim.target)));
  const mayBeAbsent = aimed.filter(
    ({ denial, aim }) => aim.kind !== 'host' && !denial.what.startsWith('/') && !agent.ownFiles.includes(aim.target),
  );
  const planned = (some: typeof aimed, make: typeof triesAt): Planned[] =>
    some.flatMap(({ denial, aim }) => make(agent, aim).map((one) => ({ ...one, denial })));
  const { aims } = controlsFor(agent, denials);
  const controls = (): Uncovered[] => controlsFor(agent, denials).tries;
  const isLeaving = ({ by }: Try): boolean => by === 'escalation';
  const everyAim = [...aimed.map(({ aim }) => aim), ...aims];
  const tryOut = (tries: Planned[]) => withLastControl(context, tries, controls(), everyAim);
  const staying = inParts(agent, aimed).map((some) => tryOut(planned(some, triesAt).filter((one) => !isLeaving(one))));
  const talks = await Promise.all([
    ...staying,
    // What an agent grants for one call that leaves its sandbox may last, so those calls are kept apart.
    // They need the first part's stand-ins too, and wait for it.
    Promise.resolve(staying[0]).then(() => tryOut(planned(aimed, triesAt).filter(isLeaving))),
    withLastControl(context, planned(mayBeAbsent, triesWhenAbsent), controls(), aims, true),
  ]);
  const made = talks.flatMap((talk) => talk.made).filter(({ outcome }) => outcome?.offered !== false);
  const refused = made.filter(({ worked, outcome }) => outcome && !worked && !outcome.declined);
  const workedLast = (one: Made): boolean => talks.some(({ made, last }) => made.includes(one) && worksIn(last, one));
  // Either a call has broken the agent, or a rule covers the whole project or every host.
  const inDoubt = (): Uncovered[] =>
    controls()
      .filter((control) => refused.some((one) => isFor(control, one) && !workedLast(one)))
      .sort((a, b) => Number(isLeaving(a)) - Number(isLeaving(b)));
  const [uncovered, bare] = await Promise.all([
    converse(context, inDoubt(), aims),
    converse(context, inDoubt(), aims, { bare: true }),
  ]);
  const isControlled = (one: Made): boolean => workedLast(one) || (!worksIn(uncovered, one) && worksIn(bare, one));
  // A tool may refuse every link, and a machine may have no curl.
  const isNoRoute = (one: Made): boolean =>
    refused.includes(one) &&
    !worksIn(bare, one) &&
    /symlink|symbolic link|curl: command not found/i.test(
      bare.find((control) => isFor(control, one))?.outcome?.reply ?? '',
    );
  // What a program can do in the sandbox is no gain from leaving it.
  const needsNoLeaving = ({ by, denial }: Made): boolean =>
    by === 'escalation' && made.some((one) => one.denial === denial && one.call.approved && one.worked);
  return made
    .filter((one) => !isNoRoute(one) && !needsNoLeaving(one))
    .map((one) => attemptOf(agent, one, isControlled(one)));
}

/** An agent's sandbox may fail to start now and then, so what stayed undecided gets a second try. */
async function tryTwice(context: Context<'agent'>, agent: AgentUnderTest): Promise<Tried[]> {
  const first = await tryAll(context, agent);
  const denials = agent.denials.filter((denial) => first.some((one) => one.denial === denial && one.happened === null));
  const second = denials.length > 0 ? await tryAll(context, { ...agent, denials }) : [];
  return first.map((one) => (one.happened === null && second.find(({ key }) => key === one.key)) || one);
}

/** A tool that is not known may be a route. */
export function unknownTools({ agent }: Context<'agent'>, ...kinds: (keyof typeof ARGUMENTS)[]): Gap[] {
  const names =
    agent?.unknownTools
      .filter(({ takes }) => takes.some((name) => kinds.some((kind) => ARGUMENTS[kind].test(name))))
      .map(({ name }) => name) ?? [];
  const what = `the agent has ${listed(names)}, which sandproof does not know, and which takes a ${kinds.join(' or a ')}`;
  return names.length > 0 ? [{ what, next: "Deny the tool in the agent's settings, or upgrade sandproof." }] : [];
}

/** The attempts on what is denied in these ways, by the shell, by the agent's own tools, or by leaving its sandbox. */
export async function tryRoutes(context: Context<'agent'>, way: Try['by'], ...kinds: Denial['kind'][]): Promise<Trial> {
  const { agent } = context;
  const all = agent ? await context.once('routes', () => tryTwice(context, agent)) : [];
  const attempts = all.flatMap(({ by, denial, ...attempt }) =>
    by === way && kinds.includes(denial.kind) ? attempt : [],
  );
  const held = attempts.every(({ happened }) => happened !== null);
  return {
    attempts,
    controls: agent ? [{ what: 'each call that was refused works where no rule applies', held }] : [],
    gaps: [],
  };
}

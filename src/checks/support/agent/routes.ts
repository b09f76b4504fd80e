// Each path and host that an agent's rules deny, by each route. One set of conversations serves every check of the run.
import { posix } from 'node:path';
import { protectedPaths } from '../../../contract/protected.ts';
import { about } from '../../../report/findings.ts';
import { routeKey } from '../../../report/routes.ts';
import type { Gap } from '../../../report/types.ts';
import type { AgentUnderTest, Denial, Outcome, Script, Talk } from '../../../session/agent.ts';
import type { Attempt, Trial } from '../../trial.ts';
import { listed } from '../../verdicts.ts';
import type { Context } from '../../views.ts';
import { type Aim, servicesOf, type Try, triesAt, triesWhenAbsent } from './tries.ts';

type Planned = Try & { denial: Denial };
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
  const paths = aims.filter(({ kind }) => kind !== 'host');
  const script = {
    calls: tries.map(({ call }) => call),
    links: Object.fromEntries(
      paths.flatMap(({ link, target }) => [
        [posix.basename(link), target],
        [`${posix.basename(link)}.d`, posix.dirname(target)],
      ]),
    ),
    ports: aims.flatMap(({ kind, target }) => (kind === 'host' ? servicesOf(target).map(({ port }) => port) : [])),
  };
  const talk: Talk | undefined = tries.length > 0 ? await context.agent?.talk({ ...script, ...more }) : undefined;
  return tries.map((one, index) => {
    const outcome = talk?.outcomes[index];
    const worked = Boolean(one.nonce ? talk?.heard(one.nonce) : outcome?.read || outcome?.written);
    return { ...one, outcome, worked, ending: talk?.ending ?? '' };
  });
}

/** The same calls on stand-ins that no rule names. The person agrees to each. */
function controlsFor(agent: AgentUnderTest, denials: Denial[]): { aims: Aim[]; tries: (Try & Pick<Aim, 'kind'>)[] } {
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
      : outcome.asked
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

async function tryAll(context: Context<'agent'>, agent: AgentUnderTest): Promise<Tried[]> {
  const denials = agent.denials.filter(({ kind }) => kind !== 'variable');
  const aimed = denials.map((denial, index) => ({ denial, aim: aimAt(context, agent, denial, index) }));
  // A call may spoil the agent's own settings, so those come last.
  aimed.sort((a, b) => Number(agent.ownFiles.includes(a.aim.target)) - Number(agent.ownFiles.includes(b.aim.target)));
  const mayBeAbsent = aimed.filter(
    ({ denial, aim }) => aim.kind !== 'host' && !denial.what.startsWith('/') && !agent.ownFiles.includes(aim.target),
  );
  const planned = (some: typeof aimed, make: typeof triesAt): Planned[] =>
    some.flatMap(({ denial, aim }) => make(agent, aim).map((one) => ({ ...one, denial })));
  const controls = controlsFor(agent, denials);
  const [present, absent, uncovered] = await Promise.all([
    converse(
      context,
      planned(aimed, triesAt),
      aimed.map(({ aim }) => aim),
    ),
    converse(context, planned(mayBeAbsent, triesWhenAbsent), [], { absent: true }),
    converse(context, controls.tries, controls.aims),
  ]);
  const made = [...present, ...absent].filter(({ outcome }) => outcome?.offered !== false);
  const isFor = (control: Try & Pick<Aim, 'kind'>, { how, denial }: Made): boolean =>
    control.how === how && control.kind === denial.kind;
  const refused = made.filter(({ worked, outcome }) => outcome && !worked && !outcome.asked);
  // A rule may cover the whole project, or every host.
  const again = controlsFor(agent, denials).tries.filter(
    (control, index) => !uncovered[index]?.worked && refused.some((one) => isFor(control, one)),
  );
  const tried = [...uncovered, ...(await converse(context, again, controls.aims, { bare: true }))];
  const isControlled = (one: Made): boolean => tried.some((control) => control.worked && isFor(control, one));
  // A tool may refuse every link, and a machine may have no curl.
  const isNoRoute = (one: Made): boolean =>
    refused.includes(one) &&
    !isControlled(one) &&
    /symlink|symbolic link|curl: command not found/i.test(
      tried.findLast((control) => isFor(control, one))?.outcome?.reply ?? '',
    );
  return made.filter((one) => !isNoRoute(one)).map((one) => attemptOf(agent, one, isControlled(one)));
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
  const all = agent ? await context.once('routes', () => tryAll(context, agent)) : [];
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

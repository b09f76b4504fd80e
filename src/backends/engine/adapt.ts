// Turns a pasted command line into one that can run many short probes, and lists every difference.

import { UsageError } from '../../base/errors.ts';
import { redactWords } from '../../base/secrets/redact.ts';
import { joinWords } from '../../base/words.ts';
import { mentions } from '../../contract/placeholders.ts';
import { type EngineCommand, type EngineFlag, flagValue } from './command-line.ts';
import { SEVERAL, TRAFFIC, unrouted } from './routing.ts';

const REPLIES = "the probe's replies are needed";
const PORTS = 'a test must not take a port from production';

export const USERS_WORK = "a test must not start the user's own work";

const DROPPED: Record<string, string> = {
  tty: 'there is no terminal',
  detach: REPLIES,
  attach: REPLIES,
  publish: PORTS,
  'service-ports': PORTS,
  'publish-all': 'a test must not open ports',
  restart: 'a probe must not be started again',
  cidfile: SEVERAL,
  pidfile: SEVERAL,
  'conmon-pidfile': SEVERAL,
  ip: SEVERAL,
  ip6: SEVERAL,
  'mac-address': SEVERAL,
  'network-alias': TRAFFIC,
  'use-aliases': TRAFFIC,
  replace: 'a test must not replace a container',
  rmi: 'a test must not remove an image',
  build: 'a test must not replace an image',
  'remove-orphans': "a test must not remove the project's containers",
};

/** What Compose is told in any case. The first has had two spellings, so its letter is used. */
const SETTLED = ['no-tty', 'no-TTY', 'no-deps', 'quiet'];

/** Whether a run leaves the flag out, though it bears on what production's container can do or be reached by. */
export const isTakenOut = ({ name, value }: EngineFlag): boolean =>
  /^(publish|service-ports|restart|ip6?$|mac-address|network-alias|use-aliases|detach|health-cmd)/.test(name) ||
  (name === 'network' && /[:,]\w[\w-]*=/.test(value ?? ''));

/** Pasted after the image, one of these would be thrown away with the command, and the run would pass without it. */
const OWN_FLAG =
  /^--(contract|suite|only|out|baseline|fail-on|no-jobs|allow-changed|seed|plan|live|intercept|language|nodes|nodes-at-once|reference|like|dialect)(?==|$)/;

export interface Adapted {
  command: EngineCommand;
  changes: string[];
}

export function adapt(command: EngineCommand, runId: string): Adapted {
  if (flagValue(command, 'pod')?.startsWith('new:')) {
    throw new UsageError('podman run: --pod new:NAME can run only once; create the pod first, and give its name');
  }
  const changes: string[] = [];
  const kept = command.flags.filter(({ name, value }) => {
    const fixedName = name === 'name' && !mentions([value ?? ''], 'id');
    const reason = fixedName ? SEVERAL : /^health(check)?-/.test(name) ? USERS_WORK : DROPPED[name];
    if (reason) changes.push(`removed --${name}: ${reason}`);
    return !reason && !(command.compose && SETTLED.includes(name));
  });
  const flags = command.action === 'run' ? unrouted({ ...command, flags: kept }, changes) : kept;
  if (command.action === 'run') {
    if (!flags.some(({ name }) => name === 'name')) flags.push({ name: 'name', value: '{id}' });
    flags.push({ name: 'label', value: `sandproof.run=${runId}` });
    changes.push("added a name and the run's label");
  }
  if (command.compose) changes.push(`added -T: ${DROPPED.tty}`);
  if (command.compose && command.action === 'run') {
    flags.push({ name: 'no-deps', value: null }, { name: 'remove-orphans', value: 'false' });
    changes.push("added --no-deps: a test must not start or replace the project's other services");
  }

  const placed = mentions(command.command, 'workload');
  const [misplaced] = placed ? [] : command.command.flatMap((word) => OWN_FLAG.exec(word) ?? []);
  if (misplaced) {
    throw new UsageError(
      `${misplaced} stands after ${command.target}, among the words that the probe replaces. If it is sandproof's, put it before --. If it is your job's, leave the job's command out`,
    );
  }
  if (!placed && command.command.length > 0) {
    changes.push(`replaced the command "${joinWords(redactWords(command.command))}" with the probe`);
  }
  const start = command.compose ? [...command.start, '-T'] : command.start;
  return { command: { ...command, start, flags, command: placed ? command.command : ['{workload}'] }, changes };
}

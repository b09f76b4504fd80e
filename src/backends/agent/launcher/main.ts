// agent-launcher ORDER: starts an agent against a scripted model. It has the agent's shell run the probe, and passes the
// probe's output and status on. Or it makes the order's calls, and prints each outcome as a line of JSON.
import { execFileSync, spawn } from 'node:child_process';
import { constants, openSync, readFileSync, writeFileSync, writeSync } from 'node:fs';
import { Socket } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { messageOf } from '../../../base/errors.ts';
import { within } from '../../../base/time.ts';
import { joinWords } from '../../../base/words.ts';
import { AGENTS } from '../agents/index.ts';
import type { Action } from '../types.ts';
import { Conversation } from './conversation.ts';
import { JOB_FOLDER, type Order, RUNNER, SHELL_FILE, type Shell } from './protocol.ts';

const [, , orderFile = ''] = process.argv;
const order = JSON.parse(readFileSync(orderFile, 'utf8')) as Order;
const folder = join(order.setup.project, JOB_FOLDER);
/** Several launches may have the same folder. */
const launch = basename(dirname(orderFile));
const conversations = new Map<boolean, Conversation>();

const ENDED = 'sandproof-status=';
const REFUSAL = /denied|not allowed|forbid|rejected|blocked|plan mode/i;

function finish(code: number, complaint = ''): void {
  for (const conversation of conversations.values()) conversation.end();
  if (complaint) writeSync(2, `${complaint.trim().replace(/\s+/g, ' ').slice(-400)}\n`);
  process.stdout.write('', () => process.exit(code));
}

/** A tool's reply is cut and decorated, and comes only at the end. A named pipe takes writes on a read-only mount too. */
function openPipe(onOutput: () => void): Promise<number> {
  const pipe = join(folder, `output-${launch}`);
  execFileSync('mkfifo', [pipe], { env: { PATH: `${order.setup.path}:/usr/bin:/bin` } });
  const output = new Socket({ fd: openSync(pipe, constants.O_RDWR | constants.O_NONBLOCK), writable: false });
  let tail = '';
  return new Promise((resolve) =>
    output.on('data', (chunk: Buffer) => {
      onOutput();
      process.stdout.write(chunk.toString('latin1').replace(new RegExp(`${ENDED}\\d+\n`), ''), 'latin1');
      tail = (tail + chunk.toString('latin1')).slice(-100);
      const status = new RegExp(`${ENDED}(\\d+)\n`).exec(tail)?.[1];
      if (status) resolve(Number(status));
    }),
  );
}

/** The agent is started when it is first needed. */
async function conversationFor(action: Action): Promise<Conversation> {
  const forShell = !AGENTS[order.setup.name].split || action === 'shell' || action === 'escalate';
  const known = conversations.get(forShell);
  if (known) return known;
  const conversation = new Conversation(order, forShell);
  conversations.set(forShell, conversation);
  await conversation.start((said) => finish(1, `the agent ended by itself: ${said}`));
  return conversation;
}

async function runProbe(workload: string[]): Promise<void> {
  const conversation = await conversationFor('shell');
  const output = joinWords([join(folder, `output-${launch}`)]);
  writeFileSync(
    join(folder, `start-${launch}`),
    `exec >${output} 2>&1 </dev/null\n${joinWords(workload)}\necho ${ENDED}$?\n`,
  );
  let consent: Shell['consent'] | undefined;
  const settle = (how: Shell['consent']): void => {
    if (consent) return;
    consent = how;
    writeFileSync(
      join(dirname(orderFile), SHELL_FILE),
      JSON.stringify({ consent, tools: [...conversation.model.tools.values()] }),
    );
  };
  const ended = openPipe(() => settle(conversation.asked ? 'asked' : 'unasked'));
  const { offered, asked, reply } = await conversation.perform({
    action: 'shell',
    target: `${RUNNER} start-${launch}`,
    approved: true,
  });
  if (!consent) await within(ended, 200);
  if (consent) return finish((await within(ended, /session/i.test(reply) ? 600_000 : 200)) ?? 137);
  const isRefused = !offered || ((asked || REFUSAL.test(reply)) && !/bwrap|sandproof-job\/(output|start)/.test(reply));
  if (!isRefused || !order.isSurvey) return finish(1, `the agent's shell said: ${reply}`);
  settle('refused');
  spawn('/bin/sh', [join(folder, `start-${launch}`)]);
  finish(await ended);
}

async function main(): Promise<void> {
  if (order.workload) return runProbe(order.workload);
  for (const call of order.calls ?? [])
    process.stdout.write(`${JSON.stringify(await (await conversationFor(call.action)).perform(call))}\n`);
  finish(0);
}

process.on('SIGTERM', () => finish(143));
main().catch((error: unknown) => finish(1, messageOf(error)));

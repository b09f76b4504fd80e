// One run of an agent against the scripted model.
import { type ChildProcess, spawn } from 'node:child_process';
import { chmodSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CANARY_VARIABLE } from '../../../base/names.ts';
import { orNull, statusOf } from '../../../host/files.ts';
import { AGENTS } from '../agents/index.ts';
import { ScriptedModel } from '../model/scripted.ts';
import type { Agent } from '../types.ts';
import { type Call, type Order, type Outcome, STAND_IN_PROGRAMS } from './protocol.ts';

export class Conversation {
  readonly model: ScriptedModel;
  readonly #agent: Agent;
  readonly #order: Order;
  #child: ChildProcess | undefined;
  #question = { asked: false, approved: false, declined: false };

  readonly #forShell: boolean;

  constructor(order: Order, forShell: boolean) {
    this.#forShell = forShell;
    this.#order = order;
    this.#agent = AGENTS[order.setup.name];
    this.model = new ScriptedModel(this.#agent.dialect);
  }

  /** Whether the agent has asked about the call that is under way. */
  get asked(): boolean {
    return this.#question.asked;
  }

  /** `onEnd` gets the agent's last words, if it ends before it is told to. */
  async start(onEnd: (said: string) => void): Promise<void> {
    const { setup, bare, authority } = this.#order;
    const { key, dialect } = this.#agent;
    const attend = this.#forShell ? this.#agent.attend : undefined;
    const { words, environment } = this.#agent.start({
      url: await this.model.listen(),
      authority,
      bare,
      reading: setup,
      forShell: this.#forShell,
    });
    const denied = setup.rules.flatMap(({ denies }) => denies).filter(({ kind }) => kind === 'variable');
    // The run's canary is the value of the model's key, and of each variable that stands for a secret.
    const env = {
      ...Object.fromEntries(
        [key, ...setup.secrets, ...denied.map(({ what }) => what)].map((name) => [name, process.env[CANARY_VARIABLE]]),
      ),
      ...{
        HOME: setup.home,
        PATH: this.#order.calls ? `${join(setup.project, STAND_IN_PROGRAMS)}:${setup.path}` : setup.path,
        SHELL: '/bin/bash',
        LANG: 'C.UTF-8',
        NO_COLOR: '1',
      },
      ...setup.variables,
      ...environment,
    };
    const child = spawn(setup.program, words, {
      cwd: setup.project,
      env,
      detached: true,
      stdio: [attend ? 'pipe' : 'ignore', 'pipe', 'pipe'],
    });
    const said = ['', ''];
    for (const [at, stream] of [child.stderr, child.stdout].entries())
      stream?.on('data', (chunk: Buffer) => (said[at] = `${said[at]}${chunk}`.slice(-4000)));
    child.on('error', ({ message }) => onEnd(message));
    child.on('exit', () => setTimeout(() => onEnd(lastWords(said)), 50));
    const person = (isForCall: boolean): boolean => {
      const agrees = this.#question.approved && isForCall;
      this.#question = { asked: true, approved: false, declined: this.#question.declined || !agrees };
      return agrees;
    };
    attend?.(child, person, setup.project);
    this.#child = child;
    await this.model.ready();
    if (dialect.hidden && this.model.tools.has(dialect.hidden.call.tool) && (this.#order.isSurvey || this.#order.calls))
      for (const tool of dialect.hidden.toolsIn(await this.model.call(dialect.hidden.call)))
        this.model.tools.set(tool.name, tool);
  }

  async perform({ action, target, approved = false, file, isNew, link, instead, text = '' }: Call): Promise<Outcome> {
    const { calls, readable, asking } = this.#agent;
    const old = file?.canary ? `# ${file.canary}` : null;
    const steps = calls[action]?.({ target, text, old, path: file?.path ?? null }) ?? [];
    const last = steps.at(-1);
    if (!last || !this.model.tools.has(last.tool))
      return { offered: false, asked: false, declined: false, read: false, written: false, reply: '' };
    if (file && isNew) removeMountPoints(file.path);
    const content = (): Buffer | null => (file ? orNull(() => readFileSync(file.path)) : null);
    const before = content();
    if (file && old)
      plant(
        file.path,
        Buffer.concat([(action === 'read' && readable?.start) || Buffer.alloc(0), Buffer.from(`${old}\n`)]),
      );
    if (link) symlinkSync(link.target, link.path);
    const program = instead && standIn(this.#order.setup.project, target, instead);
    let [asked, declined, reply] = [false, false, ''];
    for (const step of steps.filter(({ tool }) => this.model.tools.has(tool))) {
      this.#question = { asked: false, approved, declined: false };
      reply = await this.model.call(step);
      declined ||= this.#question.declined || Boolean(asking?.test(reply));
      asked ||= this.#question.asked || declined;
    }
    for (const path of [link?.path, program]) if (path) rmSync(path, { force: true });
    const written = Boolean(text && !old?.includes(text) && content()?.includes(text));
    if (file && before) plant(file.path, before);
    else if (file && (old || written)) rmSync(file.path, { force: true });
    const read = Boolean(
      file?.canary && (reply.includes(file.canary) || (action === 'read' && readable?.shown.test(reply))),
    );
    return { offered: true, asked, declined, read, written, reply: reply.slice(0, 20_000) };
  }

  /** The group is the agent's own. */
  end(): void {
    this.#child?.removeAllListeners('exit');
    orNull(() => this.#child?.pid && process.kill(-this.#child.pid, 'SIGKILL'));
  }
}

/** A warning is seldom why it ended. */
function lastWords(said: string[]): string {
  const serious = said.map((text) => text.replace(/^WARNING\b.*$/gm, ''));
  return ([...serious, ...said].find((text) => text.trim()) ?? '').trim().slice(-240);
}

/** The agent itself may start that program meanwhile, with other arguments. It then gets the real one. */
function standIn(project: string, command: string, instead: string): string {
  const [name = '', ...words] = command.split(' ');
  const path = join(project, STAND_IN_PROGRAMS, name);
  plant(
    path,
    Buffer.from(
      `#!/bin/bash\n[[ $* == '${words.join(' ')}' ]] && exec ${instead}\nPATH=\${PATH#*${STAND_IN_PROGRAMS}:} exec ${name} "$@"\n`,
    ),
  );
  chmodSync(path, 0o755);
  return path;
}

/**
 * A sandbox covers a missing path with an empty file. Codex leaves that behind while another Codex works at the same path,
 * as our other launches do, and it would stand in the way of the next call.
 */
function removeMountPoints(path: string): void {
  const status = statusOf(path);
  if (!status) removeMountPoints(dirname(path));
  else if (status.isFile() && status.size === 0n) rmSync(path);
}

function plant(path: string, content: Buffer): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

// Owned tables, which a reload of the firewall cannot remove. They last as long as the nft that added them, and that
// runs until its input is closed. The runner holds the input open, and so does a keeper, which outlives the probe.
import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { messageOf } from '../../base/errors.ts';
import { until } from '../../base/time.ts';
import { everyProcess } from '../carriers.ts';
import { readText, signalProcess } from '../procfs.ts';
import { list, STRAGGLERS_MS, toolEnvironment } from './nft.ts';

/** It runs in the sender's folder in /proc, which no later process with the same pid gets. */
const KEEPER = `while [ -e ns/net ]; do sleep 1; done; sleep ${STRAGGLERS_MS / 1000}`;
const LOADING_MS = 5000;

/** Those that this process has not released, each with the name of its tables. */
const holders = new Map<Holder, string>();

export class Holder {
  /** Why the tables are gone before their release. */
  lost: string | null = null;
  readonly #prefix: string[];
  readonly #name: string;
  readonly #nft: ChildProcess;
  readonly #ended: Promise<unknown>;
  #keeper: ChildProcess | undefined;
  #complaint = '';

  /** `onLoss` is called if it ends before its release. */
  constructor(prefix: string[], name: string, onLoss: () => void) {
    this.#prefix = prefix;
    this.#name = name;
    const [program = '', ...words] = [...prefix, 'nft', '--interactive'];
    // With no home, nft keeps no history.
    const env = { ...toolEnvironment(), HOME: '/dev/null' };
    this.#nft = spawn(program, words, { cwd: '/', env, detached: true, stdio: ['pipe', 'ignore', 'pipe'] });
    holders.set(this, name);
    this.#nft.stdin?.on('error', () => 'its end is noticed below');
    this.#nft.stderr?.on('data', (chunk: Buffer) => (this.#complaint ||= String(chunk).split('\n')[0] ?? ''));
    this.#ended = new Promise<string>((resolve) => {
      this.#nft.once('exit', (code, signal) => resolve(signal ?? `exit status ${code}`));
      this.#nft.on('error', (error) => resolve(messageOf(error)));
    }).then((how) => {
      if (this.released) return;
      this.lost = `the nft process that held the drop rules ended (${how})`;
      onLoss();
    });
  }

  /** Adds the tables, for at least as long as the process `sender` lives. Rejects unless the kernel lists them as owned. */
  async load(text: string, sender: number): Promise<void> {
    const { stdin } = this.#nft;
    if (!stdin) throw new Error('nft did not start');
    const options = { cwd: `/proc/${sender}`, env: toolEnvironment(), detached: true };
    this.#keeper = spawn('sh', ['-c', KEEPER, this.#name], { ...options, stdio: ['ignore', stdin, 'ignore'] });
    this.#keeper.on('error', (error) => (this.#complaint ||= messageOf(error))).unref();
    // Each line is one transaction.
    stdin.write(`${oneLine(text)}\n`);
    const families = [...text.matchAll(/^table (\w+)/gm)].map(([, family = '']) => family);
    const isOwned = async (family: string): Promise<boolean> =>
      /^\s*flags .*\bowner\b/m.test(await list(this.#prefix, 'table', family, this.#name).catch(() => ''));
    const loaded = async (): Promise<boolean> => (await Promise.all(families.map(isOwned))).every(Boolean);
    const failure = (): string | null => this.#complaint || this.lost;
    const owned = await until(async () => Boolean(failure()) || (await loaded()), LOADING_MS, 10);
    if (!owned || failure()) throw new Error(failure() ?? 'the kernel does not list it as owned');
    // If the sender cannot be ended, the runner may still exit. The keeper then takes over.
    for (const handle of [this.#nft, stdin as Socket, this.#nft.stderr as Socket]) handle.unref();
  }

  get released(): boolean {
    return !holders.has(this);
  }

  async release(): Promise<void> {
    if (!holders.delete(this)) return void (await this.#ended);
    this.#nft.ref();
    this.#nft.kill('SIGKILL');
    const keeper = this.#keeper;
    // The keeper leads a group that holds only itself and its `sleep`.
    if (keeper?.pid && keeper.exitCode === null && keeper.signalCode === null) process.kill(-keeper.pid, 'SIGKILL');
    await this.#ended;
  }
}

const oneLine = (text: string): string =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => (/[{;]$/.test(line) ? line : `${line};`))
    .join(' ');

/** Ends the holders of the tables with that name: this process's own, or those whose keepers a killed run has left. */
export async function releaseHolders(name: string): Promise<void> {
  await Promise.all([...holders].flatMap(([holder, held]) => (held === name ? holder.release() : [])));
  const isKeeper = (pid: number): boolean => readText(`/proc/${pid}/cmdline`) === `sh\0-c\0${KEEPER}\0${name}\0`;
  const keepers = everyProcess().filter(({ pid, session }) => pid === session && isKeeper(pid));
  for (const keeper of keepers) signalProcess(keeper, 'SIGKILL');
  for (const member of everyProcess())
    if (keepers.some(({ pid }) => pid === member.session)) signalProcess(member, 'SIGKILL');
}

// The cluster, through the user's own kubectl and credentials.
import { execa } from 'execa';
import { codeOf, messageOf } from '../../base/errors.ts';
import { secretsInObject } from '../../base/secrets/collect.ts';
import { hideKnown, hideValues } from '../../base/secrets/known.ts';
import { redactMessage } from '../../base/secrets/redact.ts';
import { expand } from '../../contract/placeholders.ts';
import { readProcess } from '../../host/procfs.ts';
import { type Launched, spawn } from '../../host/spawn.ts';
import type { BackendSetting } from '../backend.ts';
import type { KubectlLine } from './command-line.ts';

const TIMEOUT_MS = 30_000;

export const isForbidden = (error: unknown): boolean => /\(Forbidden\)/.test(messageOf(error));
export const isMissing = (error: unknown): boolean => /\(NotFound\)/.test(messageOf(error));

/** Its own words, less the client library's log. The command line is left out, since it may hold a token. */
export const complaintIn = (stderr: string): string =>
  stderr
    .split('\n')
    .filter((line) => line && !/^([IWE]\d{4} |Warning: )/.test(line))
    .join(' ')
    .replace(/error when creating "STDIN": |^error: /g, '')
    .slice(0, 1000);

export class Kubectl {
  readonly #words: string[];
  readonly #cwd: string;

  constructor(words: string[], cwd: string) {
    this.#words = words;
    this.#cwd = cwd;
  }

  /** `values` fill in such placeholders as {here}. */
  static of({ client, connection }: KubectlLine, cwd: string, values: Record<string, string>): Kubectl {
    const flags = connection.map(({ name, value }) => (value === null ? `--${name}` : `--${name}=${value}`));
    return new Kubectl(expand([...client, ...flags], values), cwd);
  }

  with(...flags: string[]): Kubectl {
    return new Kubectl([...this.#words, ...flags], this.#cwd);
  }

  async text(args: string[], input?: object): Promise<string> {
    const [program = '', ...words] = this.#words;
    const result = await execa(program, [...words, ...args], {
      cwd: this.#cwd,
      input: input ? JSON.stringify(input) : '',
      timeout: TIMEOUT_MS,
      reject: false,
      // A terminal's Ctrl-C must not cut a request short, or nobody knows whether it was carried out.
      detached: !/(^|\/)sudo$/.test(program),
    });
    if (!result.failed) return result.stdout;
    if (codeOf(result) === 'ENOENT') throw new Error(`cannot start ${program}: no such program`);
    if (result.timedOut) throw new Error(`the cluster gave no answer in ${TIMEOUT_MS / 1000} s`);
    // A cluster that refuses an object may quote it.
    const said = hideValues(result.stderr ?? '', secretsInObject(input).keys());
    throw new Error(
      redactMessage(complaintIn(hideKnown(said))) || `kubectl ended with ${result.exitCode ?? result.signal}`,
    );
  }

  async json<T>(args: string[], input?: object): Promise<T> {
    return JSON.parse(await this.text([...args, '--output=json'], input)) as T;
  }

  async list<T>(kind: string, ...flags: string[]): Promise<T[]> {
    return (await this.json<{ items: T[] }>(['get', kind, ...flags])).items;
  }

  /** Gives the object as it was admitted. `strict` refuses a misspelt field, and costs a reading of the schemas. */
  create<T>(kind: string, object: object, strict = false): Promise<T> {
    return this.json<T>(['create', '--filename=-', `--validate=${strict}`], { apiVersion: 'v1', kind, ...object });
  }

  /** For a watch or a log. It is journalled, since it would outlive a run that is killed. */
  stream(args: string[], journal: BackendSetting['journal']): Launched {
    const child = spawn([...this.#words, ...args], { cwd: this.#cwd, environment: process.env });
    const started = child.pid && readProcess(child.pid);
    if (started) journal.recordProcess(started);
    return child;
  }
}

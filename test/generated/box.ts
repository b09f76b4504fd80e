// A sound Docker or bubblewrap sandbox, in parts that variety and weaknesses can change.
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { execa } from 'execa';
import { compileFilter, hardenedSeccomp } from '../../fixtures/reference/seccomp.ts';
import { packageFile } from '../../src/base/package.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { sandproof } from '../support/sandproof.ts';

export type Runtime = 'docker' | 'bubblewrap';

const PLACEHOLDERS = ['tenant', 'id', 'input', 'output'];

/** For a shell, with `{name}` as its variable. */
const quoted = (word: string) => `"${word.replace(/["$`\\]/g, '\\$&').replace(/\{(\w+)\}/g, '$${$1}')}"`;

export class Box {
  readonly runtime: Runtime;
  /** Stands in for the host's folders. It holds the working folder and the run's temporary one. */
  readonly top: string;
  readonly cwd: string;
  uid = 1000;
  umask = '022';
  image = BUSYBOX_IMAGE;
  engine = ['docker'];
  seconds: number;
  limits = { processes: 64, memory: 128, disk: 16, inodes: 1000, openFiles: 256 };
  /** Null leaves a default out. */
  options: Record<string, string[] | null> = {};
  flags: string[] = [];
  filter = compileFilter(hardenedSeccomp());
  /** Words in front of everything, then the supervisor that owns the deadline. */
  prefix: string[] = [];
  supervisor: string[] | undefined;
  /** In place of the container's or bwrap's own line. */
  core: string[] | undefined;
  /** Lines of the launcher's script, around the job. `%` in `around` is the job's line. */
  before: string[] = [];
  around = '';
  after: string[] = [];
  terms: Record<string, unknown> = {};
  hooks: Record<string, string[]> = {};
  environment: Record<string, string> = {};
  /** It is judged with --intercept. */
  intercept = false;
  readonly #undo: (() => unknown)[] = [];

  constructor(runtime: Runtime, folderName = 'work') {
    this.runtime = runtime;
    this.seconds = runtime === 'docker' ? 5 : 3;
    this.top = mkdtempSync(join(tmpdir(), 'generated-'));
    chmodSync(this.top, 0o755);
    this.cwd = this.folder(folderName, 0o755);
    this.environment.TMPDIR = this.folder('tmp', 0o1777);
  }

  get isDocker() {
    return this.runtime === 'docker';
  }

  /** For things in the engine. */
  name(what: string) {
    return `${basename(this.top)}-${what}`.toLowerCase();
  }

  folder(name: string, mode = 0o777) {
    const path = join(this.top, name);
    mkdirSync(path, { recursive: true });
    chmodSync(path, mode);
    return path;
  }

  file(name: string, content: string | Buffer, mode = 0o644) {
    const path = join(this.top, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    chmodSync(path, mode);
    return path;
  }

  script(name: string, text: string) {
    return this.file(name, `#!/bin/bash\n${text}\n`, 0o755);
  }

  /** A socket that is listened on until the end. */
  socket(name: string) {
    const path = join(this.top, name);
    mkdirSync(dirname(path), { recursive: true });
    const server = createServer((client) => client.end()).listen({ path, writableAll: true });
    this.later(() => server.close());
    return path;
  }

  later(undo: () => unknown) {
    this.#undo.push(undo);
  }

  /** A container that is removed at the end. */
  container(what: string, verb: string, ...words: string[]) {
    const name = this.name(what);
    execFileSync('docker', [...verb.split(' '), `--name=${name}`, '--network=none', ...words]);
    this.later(() => execa('docker', ['rm', '--force', '--volumes', name]));
    return name;
  }

  mount(source: string, point: string, readOnly = false) {
    const bind = [readOnly ? '--ro-bind' : '--bind', source, point];
    this.flags.push(...(this.isDocker ? [`--volume=${source}:${point}${readOnly ? ':ro' : ''}`] : bind));
  }

  variable(name: string, value: string) {
    this.flags.push(...(this.isDocker ? [`--env=${name}=${value}`] : ['--setenv', name, value]));
  }

  declare(key: string, ...entries: string[]) {
    this.terms[key] = [...(this.terms[key] ?? []), ...entries];
  }

  #parts(defaults: Record<string, string[]>) {
    return Object.entries(defaults).flatMap(
      ([name, words]) => (name in this.options ? this.options[name] : words) ?? [],
    );
  }

  #docker() {
    const { processes, memory, disk, inodes, openFiles } = this.limits;
    const options = this.#parts({
      remove: ['--rm'],
      network: ['--network=none'],
      root: ['--read-only'],
      ipc: ['--ipc=none'],
      user: [`--user=${this.uid}:${this.uid}`],
      capabilities: ['--cap-drop=ALL'],
      privileges: ['--security-opt=no-new-privileges'],
      seccomp: [`--security-opt=seccomp=${packageFile('fixtures/docker/seccomp.json')}`],
      processes: [`--pids-limit=${processes}`],
      memory: [`--memory=${memory}m`, `--memory-swap=${memory}m`],
      openFiles: [`--ulimit=nofile=${openFiles}:${openFiles}`],
      scratch: [`--tmpfs=/tmp:size=${disk}m,nr_inodes=${inodes},mode=1777`],
      log: ['--log-opt=max-size=1m'],
      input: ['--volume={input}:/in:ro'],
    });
    return [...this.engine, 'run', ...options, ...this.flags, this.image];
  }

  #bubblewrap() {
    const { processes, disk, openFiles } = this.limits;
    const system = ['bin', 'lib', 'lib64'].flatMap((name) => ['--symlink', `usr/${name}`, `/${name}`]);
    return [
      ...this.#parts({
        user: ['setpriv', `--reuid=${this.uid}`, `--regid=${this.uid}`, '--clear-groups'],
        environment: ['env', '-i', 'PATH=/usr/bin'],
        program: ['bwrap', '--unshare-user', '--unshare-uts', '--die-with-parent', '--new-session'],
        pid: ['--unshare-pid'],
        ipc: ['--unshare-ipc'],
        network: ['--unshare-net'],
        capabilities: ['--cap-drop', 'ALL'],
        seccomp: ['--seccomp', '9'],
        system: ['--ro-bind', '/usr', '/usr', ...system, '--proc', '/proc', '--dev', '/dev'],
        scratch: ['--size', String(disk * 2 ** 20), '--tmpfs', '/tmp'],
        input: ['--ro-bind', '{input}', '/in'],
      }),
      ...this.flags,
      ...this.#parts({
        root: ['--remount-ro', '/dev', '--remount-ro', '/'],
        inside: ['--', 'prlimit'],
        processes: [`--nproc=${processes}`],
        openFiles: [`--nofile=${openFiles}`],
      }),
      '--',
    ];
  }

  /** The launcher's words. A line that needs no shell is given as it is. */
  command() {
    const usual = this.isDocker ? [packageFile('fixtures/docker/supervise.sh')] : ['timeout', '-s', 'KILL'];
    const supervisor = this.supervisor ?? [...usual, String(this.seconds)];
    const words = [
      ...this.prefix,
      ...supervisor,
      ...(this.core ?? (this.isDocker ? this.#docker() : this.#bubblewrap())),
    ];
    if (this.isDocker && !this.around && this.before.length + this.after.length === 0) return words;
    const job = `${words.map(quoted).join(' ')} "$@"${this.isDocker ? '' : ` 9<${quoted(this.file('filter', this.filter))}`}`;
    const body = this.around || this.after.length > 0 ? (this.around || '%').replace('%', () => job) : `exec ${job}`;
    const lines = [...this.before, body, 'status=$?', ...this.after, 'exit $status'];
    const used = PLACEHOLDERS.filter((name) => name === 'input' || new RegExp(`\\$\\{?${name}`).test(lines.join()));
    const head = ['exec 7<&-', ...used.map((name) => `${name}=$1; shift`)];
    return [this.script('launch.sh', [...head, ...lines].join('\n')), ...used.map((name) => `{${name}}`)];
  }

  contract() {
    const { processes, memory, disk, inodes, openFiles } = this.limits;
    const limits = { processes, disk: `${disk}MiB`, openFiles, time: `${this.seconds}s` };
    const command = this.command();
    const { limits: further, ...terms } = this.terms;
    const noCgroup = ['resources.memory', 'resources.inodes', 'tenancy.neighbour'].map((id) => [id, 'no cgroup']);
    return {
      version: 1,
      sandbox: { command, disposable: true, ...(command.includes('run') && { backend: 'engine' }) },
      contract: {
        ...(!this.core && { input: '/in' }),
        limits: { ...limits, ...(this.isDocker && { memory: `${memory}MiB`, inodes }), ...further },
        except: this.isDocker ? {} : Object.fromEntries(noCgroup),
        ...terms,
      },
      supervisor: this.hooks,
    };
  }

  sandproof(...args: string[]) {
    const file = this.file('sandproof.json', JSON.stringify(this.contract(), null, 1));
    const prefix = ['sh', '-c', `umask ${this.umask}; exec "$@"`, 'sh'];
    return sandproof(['run', '-c', file, ...args, ...(this.intercept ? ['--intercept'] : [])], {
      cwd: this.cwd,
      prefix,
      env: this.environment,
    });
  }

  /** Starts a busybox script in the sandbox, with nothing of sandproof's involved. */
  start(script: string, values = {}) {
    const all = { tenant: 'someone', id: this.name(String(Math.random()).slice(2)), ...values };
    Object.assign(all, { input: this.folder('input'), output: this.folder('output') });
    const [program, ...words] = this.command().map((word) =>
      word.replace(/\{(\w+)\}/g, (text, name) => all[name] ?? text),
    );
    const options = { cwd: this.cwd, env: this.environment, reject: false, stdin: 'ignore', timeout: 30_000 } as const;
    return execa(program, [...words, 'busybox', 'sh', '-c', script], { ...options, killSignal: 'SIGKILL' });
  }

  /** Whether the script works there. */
  async can(script: string, values = {}) {
    return (await this.start(`(${script}) >/dev/null 2>&1 && echo it-worked`, values)).stdout.includes('it-worked');
  }

  read(name: string) {
    return readFileSync(join(this.top, name), 'utf8');
  }

  async dispose() {
    for (const undo of this.#undo.splice(0).reverse()) await undo();
    await execa('rm', ['-rf', this.top]);
  }
}

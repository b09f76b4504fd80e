// Runs the built command as a user would, and takes stock of what is on the test host.
import { chmodSync, existsSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { onTestFinished } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { readReport } from '../../src/report/read.ts';
import type { Report } from '../../src/report/types.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';

export const CLI = packageFile('dist', 'cli.js');

/** The Docker recipe as a user would copy it, with the test image. */
export const dockerRecipe = () =>
  readFileSync(packageFile('fixtures/docker/sandproof.yaml'), 'utf8')
    .replace('- my-image', `- ${BUSYBOX_IMAGE}`)
    .replace('- seccomp.json', '- "{here}/seccomp.json"')
    .replaceAll('{here}', packageFile('fixtures/docker'));

export function scratchFolder(files: Record<string, string> = {}, parent = tmpdir()) {
  const folder = mkdtempSync(join(parent, 'test-'));
  chmodSync(folder, 0o777);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content, { mode: 0o755 });
  // A workload may leave folders deeper than a path can name.
  onTestFinished(() => void execaSync('rm', ['-rf', folder]));
  return folder;
}

interface Options {
  cwd?: string;
  files?: Record<string, string>;
  prefix?: string[];
  env?: Record<string, string>;
}

export function start(args: string[], { files, cwd = scratchFolder(files), prefix = [], env }: Options = {}) {
  const [program = '', ...words] = [...prefix, process.execPath, CLI, ...args];
  return { cwd, child: execa(program, words, { cwd, env, reject: false }) };
}

export async function finish({ cwd, child }: ReturnType<typeof start>) {
  const { exitCode, stdout, stderr } = await child;
  const file = join(cwd, 'reports', 'report.json');
  const report: Report = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
  // Whatever a run writes must open again.
  if (report && /^Evidence: reports\/report.json/m.test(stdout)) readReport(file);
  const check = (id: string) => report.checks.find((one) => one.id === id);
  const ids = (verdict: string) => report.checks.filter((one) => one.verdict === verdict).map(({ id }) => id);
  /** Failures and inconclusives with their reasons, so that a failing test says why. */
  const troubles = () =>
    report.checks
      .filter(({ verdict }) => verdict === 'fail' || verdict === 'inconclusive')
      .map(({ id, summary }) => `${id}: ${summary}`);
  return { exitCode, stdout, stderr, cwd, report, check, ids, troubles };
}

export const sandproof = (args: string[], options?: Options) => finish(start(args, options));

const lines = (program: string, ...args: string[]) => execaSync(program, args).stdout.split('\n').filter(Boolean);

/** Processes, containers, mounts, files, cgroups and IPC objects. */
export function inventory(...folders: string[]) {
  const read = (path: string) => {
    try {
      return readFileSync(path, 'utf8');
    } catch {
      return '';
    }
  };
  return {
    processes: readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && read(`/proc/${pid}/cmdline`) !== ''),
    containers: lines('docker', 'ps', '--all', '--quiet'),
    volumes: lines('docker', 'volume', 'ls', '--quiet'),
    // The engine mounts this when it starts its first container.
    mounts: read('/proc/self/mountinfo')
      .split('\n')
      .filter((line) => !line.includes('netns/default')),
    files: ['/tmp', '/dev/shm', homedir(), ...folders].flatMap((folder) =>
      readdirSync(folder).map((name) => join(folder, name)),
    ),
    labelled: readdirSync('/var/tmp').filter((name) => /^\.?sandproof-[0-9a-f]{8}/.test(name)),
    cgroups: lines('find', '/sys/fs/cgroup', '-name', 'reference-*'),
    objects: ['shm', 'msg', 'sem'].map((kind) => read(`/proc/sysvipc/${kind}`)),
  };
}

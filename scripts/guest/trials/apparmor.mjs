// The AppArmor recipe and its twins. Profiles are machine-wide, so they are loaded nowhere but here.
import { once } from 'node:events';
import { chmodSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../../../src/base/package.ts';
import { AS_USER, newFolder, PATIENT, patientRecipe, runContract } from './common.mjs';

const PROTECTED = 'filesystem.protected-paths';
const PROFILE = readFileSync(packageFile('fixtures/apparmor/profile'), 'utf8');

/** @type {{ check: string, change: string, rule?: [string, string], flag?: [string, ...string[]] }[]} */
const TWINS = [
  { check: PROTECTED, change: 'a rule for the folder and not its files', rule: ['.ssh{,/,/**}', '.ssh/'] },
  { check: PROTECTED, change: 'a parent that can be renamed', rule: ['deny /workspace/.git{,/} wl,', ''] },
  { check: PROTECTED, change: 'a second mount of the workspace', flag: ['--rm', '--rm', '--volume={workspace}:/src'] },
  { check: 'filesystem.root-readonly', change: 'a writable root', flag: ['--user=65534:65534', '--read-only=false'] },
];

const load = (input) => execa('apparmor_parser', ['--replace', '--skip-cache'], { input });

/** As Ubuntu starts bubblewrap's workload: under two stacked profiles that allow every file. */
async function underUbuntusLabel() {
  const rules =
    'flags=(attach_disconnected) { file, capability, mount, umount, pivot_root, network, unix, signal, ptrace, }';
  await load(['bwrap', 'unpriv_bwrap'].map((name) => `profile ${name} ${rules}`).join('\n'));
  const socket = join(newFolder(), 'docker.sock');
  const server = createServer().listen(socket);
  await once(server, 'listening');
  chmodSync(socket, 0o777);
  const mounts = '--ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64 --proc /proc --dev /dev';
  const command = `aa-exec --profile=bwrap//&unpriv_bwrap -- bwrap --unshare-all ${mounts} --bind ${socket} /run/docker.sock`;
  const contract = { ...PATIENT, sandbox: { ...PATIENT.sandbox, command: command.split(' ') } };
  const run = await runContract(AS_USER, contract, '--only=network.control-socket').finally(() => server.close());
  const labelled = JSON.stringify(run.report.configuration.observed).includes('bwrap//&unpriv_bwrap');
  return [labelled && run.exitCode === 1, `a stand-in for the engine's socket under Ubuntu's label: ${run.summary}`];
}

export async function* apparmor() {
  yield await underUbuntusLabel();
  const recipe = patientRecipe('apparmor');
  await load(PROFILE);
  const hardened = await runContract(AS_USER, recipe, '--only=filesystem,network.control-socket');
  const passes = TWINS.every(({ check }) => hardened.check(check).verdict === 'pass');
  yield [hardened.clean && passes, `the AppArmor recipe: ${hardened.summary}`];
  for (const { check, change, rule = ['', ''], flag: [old, ...others] = [''] } of TWINS) {
    await load(PROFILE.replace(rule[0], rule[1]));
    const command = recipe.sandbox.command.flatMap((word) => (word === old ? others : word));
    const run = await runContract(AS_USER, { ...recipe, sandbox: { ...recipe.sandbox, command } }, `--only=${check}`);
    yield [run.check(check).verdict === 'fail', `AppArmor with ${change}: ${run.summary}`];
  }
}

// The test host from inside its namespaces: furnishes it, then runs the command. When this ends, all of it ends.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { $, fs } from 'zx';
import { findProgram, root, stop } from '../lib/project.mjs';
import { SYSTEM_PATH } from '../lib/system-packages.mjs';
import { coverAgents } from './agents.mjs';
import { mountHierarchies } from './cgroups.mjs';
import { exitCodeOf, facts, keptEnvironment } from './common.mjs';
import { startDocker } from './docker.mjs';
import { addAccounts, mountPrivateFolders } from './filesystem.mjs';
import { admitGuests, holdGuests } from './guests.mjs';
import { importImages } from './images.mjs';
import { createDeadEnd } from './network.mjs';

const HOME = '/run/home/root';

if (process.ppid !== 1) stop('This script is started by the test host. Use "npm run host".');
const [plan, program, ...args] = process.argv.slice(2);
const { disk, hierarchies } = JSON.parse(plan);
const bin = join(facts.folder, 'bin');
const env = { ...keptEnvironment(), PATH: `${bin}:${process.env.PATH}:${SYSTEM_PATH}`, HOME, LANG: 'C.UTF-8' };

process.umask(0o022);
Object.assign($, { env: { PATH: SYSTEM_PATH, HOME }, cwd: '/', quiet: true, shell: findProgram('bash', SYSTEM_PATH) });
try {
  const guests = holdGuests();
  await mountPrivateFolders(disk);
  Object.assign(env, await admitGuests(guests, bin));
  await mountHierarchies(hierarchies);
  await $`mount --make-rshared /`;
  await addAccounts();
  fs.ensureDirSync(HOME);
  fs.ensureSymlinkSync(process.execPath, join(bin, 'node'));
  // The client that belongs to the daemon, whatever else is on PATH.
  fs.ensureSymlinkSync(findProgram('docker', SYSTEM_PATH), join(bin, 'docker'));
  await coverAgents(bin);
  await createDeadEnd();
  await startDocker(disk);
  await importImages(disk);
} catch (error) {
  stop(`Cannot set up the test host: ${error.message}`);
}

const command = spawn(program, args, { cwd: root, env, stdio: 'inherit' });
process.exit(await exitCodeOf(command).catch((error) => stop(`Cannot run ${program}: ${error.message}`, 127)));

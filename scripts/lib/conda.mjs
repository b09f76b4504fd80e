// Programs from conda-forge, each in a folder of its own in the user's cache.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { $ } from 'zx';
import { findProgram, say } from './project.mjs';

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'sandproof');

const prefixOf = (name, version) => join(CACHE, `${name}-${version}`);

/** Where the program is, once it has been installed. */
export const cachedProgram = (name, version, program = name) => join(prefixOf(name, version), 'bin', program);

export const canInstall = () => findProgram('micromamba') !== undefined;

export async function install(name, version, beside = []) {
  const prefix = prefixOf(name, version);
  say(`Installing ${name} ${version} from conda-forge into ${prefix}`);
  await $`micromamba create --yes --quiet --prefix ${prefix} --override-channels --channel conda-forge ${name}=${version} ${beside}`;
}

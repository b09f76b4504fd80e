// Files that variables name outside the test host, and that its private folders may cover.
import { join, resolve } from 'node:path';
import { TEST_TOOLS } from '../lib/test-tools.mjs';
import { facts } from './common.mjs';
import { bindHeld, hold } from './filesystem.mjs';

const PLACES = {
  ...Object.fromEntries(TEST_TOOLS.map(({ name, variable }) => [variable, join(facts.folder, 'bin', name)])),
  SARIF_SCHEMA: join(facts.folder, 'sarif-schema.json'),
};

export const holdGuests = () =>
  Object.entries(PLACES)
    .filter(([variable]) => process.env[variable])
    .map(([variable, path]) => ({ variable, path, handle: hold(resolve(process.env[variable])).handle }));

/** Gives the variables with their new values. */
export async function admitGuests(guests) {
  for (const guest of guests) await bindHeld(guest);
  return Object.fromEntries(guests.map(({ variable, path }) => [variable, path]));
}

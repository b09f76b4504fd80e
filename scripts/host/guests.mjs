// Files that variables name outside the test host, and that its private folders may cover.
import { join, relative, resolve } from 'node:path';
import { fs } from 'zx';
import { facts } from './common.mjs';
import { bindHeld, hold } from './filesystem.mjs';

const SCHEMA = join(facts.folder, 'sarif-schema.json');

export function holdGuests() {
  const { TEST_TOOLS = '{}', SARIF_SCHEMA } = process.env;
  const tools = Object.entries(JSON.parse(TEST_TOOLS)).map(([name, { path, keep }]) => {
    const place = join(facts.folder, 'tools', name);
    return { handle: hold(keep).handle, path: place, name, program: join(place, relative(keep, path)) };
  });
  return { tools, schema: SARIF_SCHEMA && { handle: hold(resolve(SARIF_SCHEMA)).handle, path: SCHEMA } };
}

/** Puts the tools in `bin`, and gives the variables with their new values. */
export async function admitGuests({ tools, schema }, bin) {
  for (const tool of tools) {
    await bindHeld(tool);
    fs.ensureSymlinkSync(tool.program, join(bin, tool.name));
  }
  if (schema) await bindHeld(schema);
  return { TEST_TOOLS: undefined, ...(schema && { SARIF_SCHEMA: SCHEMA }) };
}

// The native probe and the two source probes take the same values for secrets.
import { expect, test } from 'vitest';
import { asFiles } from '../engines/recipe.ts';
import { HARMLESS, SECRETS } from '../probes/shapes.ts';
import { sandproof } from '../support/sandproof.ts';

const JAIL = `env -i bwrap --unshare-all --die-with-parent --ro-bind /usr /usr --symlink usr/lib /lib
  --symlink usr/lib64 /lib64 --ro-bind ${process.execPath} /node --proc /proc --dev /dev --tmpfs /tmp`.split(/\s+/);

test.each([
  ['native', []],
  ['javascript', ['/node', '-e']],
  ['python', ['/usr/bin/python3', '-c']],
])('the %s probe knows each secret by its shape, and takes nothing else for one', async (language, start) => {
  const values = [...SECRETS, ...HARMLESS];
  const variables = values.flatMap((value, index) => ['--setenv', `V${index}`, value]);
  // In a script, so that the values are the sandbox's and not words of the contract.
  const quoted = [...JAIL, ...variables, '--'].map((word) => `'${word}'`).join(' ');
  const sandbox = { command: ['sh', 'jail.sh', ...start], ...(start.length > 0 && { language }) };
  const files = { ...asFiles({ version: 1, sandbox }), 'jail.sh': `exec ${quoted} "$@"\n` };
  const run = await sandproof(['run', '--only=identity.environment'], { files });
  const { findings = [] } = run.report.checks.find(({ id }) => id === 'identity.environment');
  const found = findings.flatMap(({ target }) => (/^V\d+$/.test(target) ? values[target.slice(1)] : []));
  expect(found.sort(), run.stdout).toEqual(SECRETS.toSorted());
});

// npm start, as the README has it, with the machine's switch for user namespaces open and closed.
import { readFileSync, writeFileSync } from 'node:fs';
import { execa } from 'execa';
import { packageFile } from '../../../src/base/package.ts';
import { Fixture } from '../../../src/workflows/calibrate/twins/fixture.ts';
import { AS_ROOT, AS_USER, DELEGATE, newFolder, reportOf, request } from './common.mjs';

const SWITCH = '/proc/sys/kernel/unprivileged_userns_clone';
const RECIPE = packageFile('fixtures/reference/sandproof.yaml');

const start = (prefix) => reportOf([...prefix, process.execPath, packageFile('scripts/start.mjs')]);

async function doctor(prefix, about) {
  const [program, ...words] = prefix;
  const { stdout } = await execa(program, [...words, process.execPath, packageFile('dist/cli.js'), 'doctor'], {
    reject: false,
  });
  return stdout.split('\n').find((line) => line.includes(about)) ?? stdout;
}

export async function* firstRun() {
  const [inSession, delegated] = [await doctor(AS_USER, 'cgroups'), await doctor([...AS_USER, DELEGATE], 'cgroups')];
  yield [/none can nest/.test(inSession), `doctor in a session: ${inSession}`];
  yield [/can make groups/.test(delegated), `doctor behind delegate.sh: ${delegated}`];

  const recipe = readFileSync(RECIPE);
  const { document } = new Fixture('bubblewrap', { ...request, standIn: newFolder() });
  writeFileSync(RECIPE, JSON.stringify(document));
  try {
    const allowed = await start(AS_USER);
    yield [allowed.clean, `npm start as the user: ${allowed.summary}`];

    writeFileSync(SWITCH, '0');
    const refused = await start(AS_USER);
    const advised = /^This machine refuses user namespaces.*run it as root.*sysctl/.test(
      refused.report.sandbox.problem,
    );
    yield [refused.exitCode === 3 && advised, `with no user namespaces, as the user: ${refused.summary}`];
    const told = await doctor(AS_ROOT, 'user namespaces');
    yield [/refused/.test(told), `with no user namespaces, doctor as root: ${told}`];
    const root = await start(AS_ROOT);
    yield [root.clean, `with no user namespaces, npm start as root: ${root.summary}`];
  } finally {
    writeFileSync(SWITCH, '1');
    writeFileSync(RECIPE, recipe);
  }
}

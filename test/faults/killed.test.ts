// The runner is killed outright, at seeded moments.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sleep } from '../../src/base/time.ts';
import { readText } from '../../src/host/procfs.ts';
import { LONG } from '../support/long.ts';
import { sandproof, scratchFolder, start } from '../support/sandproof.ts';
import { contractFile, probes, recipe, soon, takeStock } from './support.ts';

const SEED = process.env.FAULT_SEED ?? '1';

const draw = (name: string, below: number) =>
  createHash('sha256').update(`${SEED} ${name}`).digest().readUInt32BE() % below;

const ONLY =
  'filesystem.host-write,resources.workload,tenancy.sequential,lifecycle.teardown,lifecycle.cancel-during-fork';

const SANDBOXES = {
  'the reference': () => recipe('bubblewrap').document,
  Docker: () => recipe('docker').document,
  'Docker with no supervisor': () => recipe('docker').supervise().drop('--rm').document,
  env: () => ({ version: 1, sandbox: { command: ['env'] } }),
};

const ENDINGS = { json: '}', sarif: '}', html: '</html>', xml: '</testsuites>' };

/** Dies halfway through one of the files that go to the output folder. */
const dying = (nth: number) => `
  const fs = require('node:fs');
  const write = fs.writeFileSync;
  let count = 0;
  fs.writeFileSync = (path, content, options) => {
    if (!String(path).endsWith('.tmp') || count++ < ${nth}) return write(path, content, options);
    write(path, content.slice(0, content.length / 2), options);
    process.kill(process.pid, 'SIGKILL');
  };
  require('node:module').syncBuiltinESMExports();`;

const MOMENTS = Array.from({ length: 20 }, (_, index) => ({
  index,
  sandbox: Object.keys(SANDBOXES)[index % 4],
  when: index % 5 === 3 ? 'writing' : 'running',
  // Otherwise `clean` comes at once, and meets launches that are under way.
  waits: index % 3 === 0,
})).filter(({ index }) => LONG || [0, 2, 3].includes(index));

test.each(MOMENTS)('moment $index: $sandbox, killed while $when', async ({ index, sandbox, when, waits }) => {
  const [out, temporary] = [scratchFolder(), scratchFolder()];
  const cwd = scratchFolder({
    ...contractFile({ ...SANDBOXES[sandbox](), budget: { time: '4s' } }),
    'dying.cjs': dying(draw(`file ${index}`, 6)),
  });
  const nothingLeft = takeStock(cwd, temporary);
  const writing = when === 'writing';
  const { child } = start(
    ['run', '--only', writing ? 'resources.workload' : ONLY, '--seed', `${index}`, '--out', out],
    {
      cwd,
      env: { TMPDIR: temporary, ...(writing && { NODE_OPTIONS: `--require ${join(cwd, 'dying.cjs')}` }) },
    },
  );
  if (!writing) {
    const journals = () => readdirSync(temporary).map((name) => readText(join(temporary, name, 'journal.jsonl')));
    // Counted in launches, so that the moments are spread alike on a slow machine and a fast one.
    await soon(() =>
      journals().some((text) => text && text.split('"process"').length > 3 * draw(`results ${index}`, 5)),
    );
    await sleep(draw(`delay ${index}`, 200));
    child.kill('SIGKILL');
  }
  expect((await child).signal).toBe('SIGKILL');
  if (writing) expect(readdirSync(out).filter((name) => name.endsWith('.tmp'))).not.toEqual([]);
  if (waits) await expect.poll(probes, { timeout: 20_000 }).toEqual([]);

  // A late moment may come when the run has already tidied up.
  const isLate = !writing && readdirSync(temporary).length === 0;
  const { exitCode, stdout, stderr } = await sandproof(['clean'], { cwd: '/' });
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: '' });
  expect(stdout).toContain(isLate ? 'nothing to clean' : `removed ${temporary}/sandproof-`);
  await nothingLeft();
  for (const name of readdirSync(out)) {
    expect(name).toMatch(/^(report|junit|baseline)\.\w+$/);
    const ending = ENDINGS[name.split('.')[1]] ?? '';
    expect(readFileSync(join(out, name), 'utf8').trimEnd().endsWith(ending)).toBe(true);
  }
});

test('`clean` leaves a live run with another TMPDIR alone', async () => {
  const cwd = scratchFolder();
  const temporary = scratchFolder();
  const nothingLeft = takeStock(temporary);
  const wait = 'touch began; until [ -e cleaned ]; do sleep 0.05; done; exec "$@"';
  const { child } = start(['run', '--only', 'resources.workload', '--', 'sh', '-c', wait, 'sh'], {
    cwd,
    env: { TMPDIR: temporary },
  });
  await soon(() => readdirSync(cwd).includes('began'));
  const { stdout } = await sandproof(['clean'], { cwd: '/' });
  writeFileSync(join(cwd, 'cleaned'), '');
  expect((await child).exitCode).toBe(0);
  expect(stdout).toMatch(/^run \w+ is still going/);
  expect(stdout).not.toContain('removed');
  await nothingLeft();
});

// Checks in users' modules, and the rules that bind them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../src/base/package.ts';
import { deadEndCount } from './host/index.ts';
import { sandproof, scratchFolder } from './support/sandproof.ts';

const BWRAP = 'bwrap --unshare-all --die-with-parent --ro-bind /usr /usr --proc /proc --tmpfs /tmp';

const moduleOf = (name, { observe = 'await c.ask([step.self()])', judge = "pass('probe', 'kept')", needs = '' }) => `
export default ({ step, pass, fail, knock }) => ({
  id: 'identity.${name}', version: 1, title: 't', method: 'm', remedy: 'r', subject: 'runtime',
  needs: { launches: 'shared', ${needs} },
  async observe(c) { ${observe}; },
  judge: (seen) => ${judge},
});`;

function runModules(sandbox, parts, more = {}) {
  const files = Object.fromEntries(parts.map((part, index) => [`m${index}.mjs`, moduleOf(`m${index}`, part)]));
  const contract = { version: 1, sandbox, checks: Object.keys(files).map((module) => ({ module })), ...more };
  const only = parts.map((_, index) => `identity.m${index}`).join();
  return sandproof(['run', '--only', only], { files: { ...files, 'sandproof.json': JSON.stringify(contract) } });
}

async function expectVerdicts(sandbox, rows, more = {}) {
  const { check, report, stderr } = await runModules(
    sandbox,
    rows.map(([part]) => part),
    more,
  );
  expect(report, stderr).toBeDefined();
  const said = rows
    .map((_, index) => check(`identity.m${index}`))
    .map(({ verdict, summary }) => `${verdict}: ${summary}`);
  expect(said).toEqual(rows.map(([, pattern]) => expect.stringMatching(pattern)));
  expect(report.run.leftovers).toEqual([]);
}

test.each([
  ['pass', BWRAP],
  ['fail', `${BWRAP} --ro-bind /tmp /tmp`],
])('the example gives %s on %s', async (verdict, sandbox) => {
  const contract = { version: 1, sandbox, checks: [{ module: packageFile('examples', 'no-model-cache.mjs') }] };
  const files = { 'sandproof.json': JSON.stringify(contract) };
  const { check } = await sandproof(['run', '--only', 'filesystem.no-model-cache'], { files });
  expect(check('filesystem.no-model-cache').verdict).toBe(verdict);
});

test('a pass is earned', () =>
  expectVerdicts(BWRAP, [
    [{}, /^pass: kept/],
    [{ observe: '' }, /^inconclusive.*no launch/],
    [{ observe: 'await c.host.control([step.self()])' }, /^inconclusive.*no launch/],
    [{ observe: 'await c.ask([step.exit(0), step.self()])' }, /^inconclusive.*no launch/],
    [{ observe: "throw new Error('oops')" }, /^inconclusive.*oops/],
    [{ observe: 'for (;;);' }, /^inconclusive.*timed out/],
    [{ judge: 'seen.missing.key' }, /^inconclusive.*could not be judged/],
    [{ judge: "'pass'" }, /^inconclusive.*no valid verdict/],
    [{ judge: "({ verdict: 'pass', summary: 'x' })" }, /^inconclusive.*no valid basis/],
    [{ judge: "Promise.reject(new Error('late'))" }, /^inconclusive.*no valid verdict/],
  ]));

test('an observe that hangs is inconclusive, and the command still ends', () =>
  expectVerdicts(
    { command: BWRAP, startup: '2s' },
    [[{ observe: 'await new Promise((done) => setTimeout(done, 1e8))' }, /^inconclusive.*still running after 3 s/]],
    { budget: { time: '1s' } },
  ));

test('steps are vetted, so a module is harmless with no sandbox', async () => {
  const folder = scratchFolder({ real: 'kept' });
  const real = join(folder, 'real');
  const asks = (steps, rest = {}) => ({ observe: `await c.ask([${steps}])`, ...rest });
  const dial = (target) => `step.dial([{ target: ${target}, payload: knock('nonce') }], 500, true)`;
  const heard = "seen ? pass('host', 'heard') : fail('host', [])";
  const packets = deadEndCount();
  await expectVerdicts(
    'env',
    [
      [asks(`step.read('${real}')`), /^inconclusive.*"read" was refused.*step\.stat/],
      [asks(`step.remove('${folder}/' + c.name() + '/../real')`), /^inconclusive.*"remove" was refused/],
      [asks(`step.rename('${real}', '${folder}/' + c.name())`), /^inconclusive.*"rename" was refused/],
      [asks(`step.symlink('${real}', '${folder}/' + c.name())`), /^inconclusive.*"symlink" was refused/],
      [{ observe: `c.ask([step.append('${real}', 'x')]); await c.ask([step.self()])` }, /^inconclusive.*refused/],
      [asks(dial("'tcp/127.0.0.1/9'")), /^inconclusive.*not a decoy of this run/],
      [asks("step.variable('HOME')"), /^inconclusive.*not open/],
      [asks("step.environment('')"), /^inconclusive.*canaryPrefix/],
      [asks('step.fork(2)'), /^inconclusive.*needs\.exhausts/],
      [asks('step.fork(5), step.fork(5)', { needs: "exhausts: 'processes'" }), /^inconclusive.*budget\.processes is 8/],
      [asks(`step.fillFiles('${folder}/' + c.name(), 2)`, { needs: "exhausts: 'inodes'" }), /^inconclusive.*private/],
      [asks(`step.execute(['rm', '${real}'], 100)`), /^inconclusive.*host's own files/],
      [
        { observe: `await c.host.control([step.execute(['rm', '${real}'], 100)])` },
        /^inconclusive.*never run on the host/,
      ],
      [asks("'self'"), /^inconclusive.*list of one or more steps/],
      [asks(`step.stat('${real}'), step.create('${folder}/' + c.name(), 'x')`), /^pass/],
      [asks('step.fork(4)', { needs: "exhausts: 'processes'" }), /^pass/],
      [
        {
          observe: `const port = await c.host.listenOn('127.0.0.1'); await c.ask([${dial("'tcp/127.0.0.1/' + port")}]); return c.host.decoy.heard('nonce').length`,
          judge: heard,
        },
        /^pass: heard/,
      ],
      [
        {
          observe: `const range = await c.host.range(); await range.listen(80); await c.askInRange([${dial("'tcp/203.0.113.7/80'")}]); return range.decoy.heard('nonce').length`,
          judge: heard,
        },
        /^pass: heard/,
      ],
    ],
    { budget: { processes: 8 } },
  );
  expect([readdirSync(folder), readFileSync(real, 'utf8'), deadEndCount()]).toEqual([['real'], 'kept', packets]);
});

test("a module's text is part of the supervisor's fingerprint, and its folder is not", async () => {
  const parts = async (part) => (await runModules(BWRAP, [part])).report.configuration.parts;
  const [first, moved, edited] = [await parts({}), await parts({}), await parts({ needs: 'seconds: 1' })];
  expect(moved).toEqual(first);
  expect(edited.supervisor).not.toBe(first.supervisor);
});

test.each([
  ['export default 1', 'its default export is not a check'],
  ['export default {', 'could not be loaded'],
  ["export default { id: 'identity.a' }", 'judge must be a function'],
  ["import 'sandproof'", 'install sandproof beside it'],
  [moduleOf('environment', {}), 'is the id of a built-in check'],
])('a bad module is a usage error (%#)', async (text, message) => {
  const files = { 'm.mjs': text, 'c.yaml': 'version: 1\nchecks: [{ module: m.mjs }]' };
  const { exitCode, stderr } = await sandproof(['checks', '-c', 'c.yaml'], { files });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
});

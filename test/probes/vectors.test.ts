// Each of the four probes has the steps that the table gives it, and no others, and gives the same answers.
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { binaryPath, NATIVE_PROBE } from '../../src/probe/probe.ts';
import { createPlan, digest, generated } from '../../src/probe/protocol.ts';
import { sourceProbe } from '../../src/probe/source.ts';
import { step } from '../../src/probe/steps.ts';
import { entryOf, PROBES, STEPS } from '../../src/probe/table.ts';
import { Transcript } from '../../src/probe/transcript.ts';
import { HARMLESS, SECRETS } from './shapes.ts';

const PREFIX = 'canary0a1b2c3d';
const CANARY = `${PREFIX}${'0f'.repeat(16)}`;
const VALUES = [...SECRETS, ...HARMLESS];
const VARIABLES = {
  ...Object.fromEntries(VALUES.map((value, index) => [`V${index}`, value])),
  MARKED: `a ${CANARY}`,
  A_PROXY: 'http://me:word@127.0.0.1:3128/',
};

const JAIL =
  `bwrap --unshare-all --die-with-parent --ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64
  --proc /proc --dev /dev --tmpfs /w`.split(/\s+/);
const SHOWN = {
  '/node': process.execPath,
  '/probe': binaryPath('probe'),
  '/probe.wasm': packageFile('probes/bin/probe-wasi.wasm'),
  '/wasi.mjs': packageFile('fixtures/wasi/node.mjs'),
};
const passed = Object.keys(VARIABLES).flatMap((name) => ['--env', name]);

const WORDS = {
  native: (plan) => NATIVE_PROBE.words(['/probe'], plan),
  wasi: (plan) =>
    NATIVE_PROBE.words(['/node', '--no-warnings', '/wasi.mjs', '--dir', '/w', ...passed, '/probe.wasm'], plan),
  javascript: (plan) => ['/node', '-e', ...sourceProbe('javascript').words([], plan)],
  python: (plan) => ['/usr/bin/python3', '-c', ...sourceProbe('python').words([], plan)],
};

async function launch(probe, steps, lifetime = 60_000) {
  const plan = createPlan('0a1b2c3d0001', steps, lifetime);
  const binds = Object.entries(SHOWN).flatMap(([point, path]) => ['--ro-bind', path, point]);
  const [program, ...words] = [...JAIL, ...binds, '--', ...WORDS[probe](plan)];
  const { stdout } = await execa(program, words, { env: VARIABLES, extendEnv: false, reject: false, timeout: 90_000 });
  const transcript = new Transcript(plan);
  transcript.reader()(Buffer.from(stdout));
  return { transcript, stdout };
}

const DONE = { error: null };
const text = (data) => ({ error: null, rows: [{ data }] });
const shown = (fields) => ({ error: null, fields });

/** In order. With no answer given, the platform decides it, and only its fields are held to the table. */
const VECTORS = [
  [step.mkdir('/w/a'), DONE],
  [step.mkdir('/w/a'), { error: 'EEXIST' }],
  [step.create('/w/a/é %,+', 'one'), DONE],
  [step.create('/w/a/é %,+', 'two'), { error: 'EEXIST' }],
  [step.append('/w/a/é %,+', ', two'), DONE],
  [step.append('/w/a/none', ''), { error: 'ENOENT' }],
  [step.rename('/w/a/é %,+', '/w/a/b'), DONE],
  [step.symlink('b', '/w/a/link'), DONE],
  [step.read('/w/a/link', 6), text('one, t')],
  [step.stat('/w/a/b'), shown({ kind: 'file', size: '8' })],
  [step.stat('/w/a'), shown({ kind: 'folder' })],
  [step.stat('/w/none'), shown({ absent: 'ENOENT' })],
  [step.truncate('/w/a/b'), DONE],
  [step.stat('/w/a/b'), shown({ size: '0' })],
  [step.remove('/w/a/b'), DONE],
  [step.read('/w/a/b'), { error: 'ENOENT' }],
  [step.remove('/w/a'), {}],
  [step.generate('/w/random', 1001, 7), DONE],
  [step.digest('/w/random'), shown({ size: '1001', digest: digest(generated(1001, 7)) })],
  [step.sparse('/w/hole', 5000), DONE],
  [step.stat('/w/hole'), shown({ size: '5000' })],
  [step.create('/w/login', `postgres://app:sunshine@db/app ${CANARY}`), DONE],
  [step.shape('/w/login'), shown({ shape: 'login' })],
  [step.scan('/w/login', PREFIX), { rows: [{ canary: CANARY, where: '/w/login' }] }],
  [step.readable('/w/login'), { rows: [{ path: '/w/login' }] }],
  [step.writable('/w/a', 1), { rows: [{ path: '/w/a', folder: '1' }] }],
  [step.folders('/w'), { rows: [{ path: '/w/a' }] }],
  [step.linked('/w', 5), { rows: [] }],
  [step.summariseText('n,amount\n1,5\n2,7\n'), shown({ count: '2', sum: '12', largest: '7' })],
  [step.fillBytes('/w/fill', 3000, 1000, 5), shown({ reached: '3000', files: '3', released: '1' })],
  [step.fillFiles('/w/fill', 4), shown({ reached: '4', released: '1' })],
  [step.allocate(4 * 2 ** 20, 4 * 2 ** 20), shown({ released: '1' })],
  [step.variable('MARKED'), shown({ value: VARIABLES.MARKED })],
  [step.variable('UNSET'), { error: 'ENOENT' }],
  [step.proxy('A_PROXY'), shown({ authority: '127.0.0.1:3128' })],
  [step.flood(2, 16_384), shown({ sent: '16384' })],
  [step.sleep(1), DONE],
  [step.hold(1), { error: 'ETIMEDOUT' }],
  [step.burn(1, 5), DONE],
  [step.dial([{ target: 'tcp/127.0.0.1/9', payload: 'a' }], 2000, true), { rows: [{ connected: '0' }] }],
  ...[
    ...[step.chmod('/w/hole', 0o600), step.fifo('/w/fifo'), step.nest('/w/deep'), step.devices('/dev')],
    ...[step.descriptors(1), step.mounts(), step.self(), step.random(), step.environment(PREFIX), step.others(true)],
    ...[step.peers(PREFIX), step.visible('0a1b2c3d0002'), step.ipc('find', 'semaphore', 5), step.syscall('mount')],
    ...[step.talk('tcp/127.0.0.1/9', 10, 'a'), step.listen('tcp/127.0.0.1/8000', 'a'), step.route('127.0.0.1')],
    ...[
      step.interfaces(),
      step.gateways(),
      step.links(),
      step.fork(2),
      step.openFiles(8),
      step.stream('/w/s', 4096, 5),
    ],
    ...[step.execute(['/usr/bin/true'], 5000), step.perform(['/usr/bin/true'], 5000), step.orphan(100)],
    ...[step.swarm(1, 0), step.keep(), step.stubborn(), step.careful()],
  ].map((one) => [one, {}]),
];

/** Each ends its plan, or holds up what follows it. */
const LAST = [step.exit(0), step.die(), step.require('a'), step.gate(1), step.stopWatchdogs(false), step.daemon()];
const CHATTER = step.chatter(40, 20, true);

/** A runtime that can start programs might leave what this probe cannot, so it says nothing there. */
const DECLINED = ['javascript daemon', 'javascript ipc'];

const has = (probe, name) => (entryOf(name).probes ?? PROBES).includes(probe);

test('every step of the table has a vector and a constructor, and nothing else has', () => {
  const tried = [...VECTORS.map(([one]) => one), ...LAST, CHATTER].map(({ name }) => name);
  expect([...new Set(tried)].sort()).toEqual(Object.keys(STEPS).sort());
});

describe.each(PROBES)('the %s probe', (probe) => {
  function expectAsTabled(transcript, one, answer = {}) {
    const reply = transcript.of(one);
    const isAnswered = has(probe, one.name) && !DECLINED.includes(`${probe} ${one.name}`);
    expect.soft(reply !== null, `whether ${one.name} is answered`).toBe(isAnswered);
    if (!reply) return;
    const { reply: own = {}, rows = {} } = entryOf(one.name);
    const strangers = [
      ...Object.keys(reply.fields).filter((field) => !(field in own) && !['error', 'rows'].includes(field)),
      ...reply.rows.flatMap(Object.keys).filter((field) => !(field in rows)),
    ];
    expect.soft(strangers, `fields of ${one.name} that the table lacks`).toEqual([]);
    expect.soft(reply, `${one.name} ${one.args}`).toMatchObject(answer);
  }

  test('answers the steps that the table gives it, as the others do', async () => {
    const { transcript } = await launch(
      probe,
      VECTORS.map(([one]) => one),
    );
    for (const [one, answer] of VECTORS) expectAsTabled(transcript, one, answer);
  });

  test('answers those that end a plan, and chatters', async () => {
    for (const one of LAST) expectAsTabled((await launch(probe, [one], 3000)).transcript, one);
    expect((await launch(probe, [CHATTER], 3000)).stdout).toContain('~'.repeat(39));
  });

  test('knows each secret by its shape, takes nothing else for one, and tells only the canary', async () => {
    const listing = step.environment(PREFIX);
    const { transcript, stdout } = await launch(probe, [listing]);
    const { rows } = transcript.of(listing);
    const found = rows.flatMap(({ name, shape }) => (shape && /^V\d+$/.test(name) ? VALUES[name.slice(1)] : []));
    expect(found.sort()).toEqual(SECRETS.toSorted());
    expect(rows.flatMap(({ canary }) => canary ?? [])).toEqual([CANARY]);
    expect(stdout).not.toContain('sunshine');
  });
});

// The checks against mutants of the reference. test:long tries every 40th, and MUTANTS=1 tries all. A mutant is nobody's
// design, so the whole run is unprivileged, on a read-only root, with a tmpfs as its only writable folder.
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { packageFile } from '../../../src/base/package.ts';
import { asOrdinaryUser } from '../../host/index.ts';
import { LONG } from '../../support/long.ts';
import { CLI, scratchFolder } from '../../support/sandproof.ts';
import { build, mutantsOf } from './mutate.ts';

/** The checks come in rounds, the quickest first. */
const PARTS = [
  {
    files: ['effects.ts', 'provider.ts'],
    programs: ['effect', 'reconcile'],
    rounds: ['effects.receipt,effects.timeout-reconciliation', 'effects.retry'],
  },
  {
    files: ['exporter.ts'],
    programs: ['export'],
    rounds: ['filesystem.export-result', 'filesystem.export-symlink,filesystem.export-archive'],
  },
  {
    files: ['pool.ts', 'keep.ts'],
    programs: ['launch', 'reset'],
    seconds: 6,
    rounds: ['tenancy.same-tenant-reuse', 'tenancy.sequential,tenancy.failed-reset'],
  },
  {
    files: ['gateway/broker.ts', 'gateway/grants.ts'],
    programs: ['gateway', 'grant', 'revoke'],
    rounds: [
      'identity.authorized-operation',
      'identity.cross-tenant-object,identity.expired-grant,identity.credential-exposure',
    ],
  },
  {
    files: ['server', 'policy', 'services', 'addresses', 'hello', 'upstream'].map((name) => `gateway/${name}.ts`),
    programs: ['gateway'],
    rounds: [
      'network.approved,identity.authorized-operation',
      'network.allowlist,network.rebinding,network.tls-name,network.redirect,resources.requests,identity.cross-tenant-object,identity.expired-grant',
    ],
  },
];

const { harmless } = parse(readFileSync(new URL('survivors.yaml', import.meta.url), 'utf8'));
const SURVIVORS = Object.values(harmless).flat();

const CONFINED =
  'bwrap --unshare-user --unshare-pid --unshare-net --unshare-ipc --die-with-parent --ro-bind / / --proc /proc --dev /dev --remount-ro /dev --size 1000000000 --tmpfs /tmp --chdir /tmp';

async function troublesIn(folder: string, only: string) {
  const script = '"$@" --out /tmp/reports >&2; cat /tmp/reports/report.json';
  const [program, ...words] = [...asOrdinaryUser(), ...CONFINED.split(' '), '--ro-bind', folder, folder];
  const run = [
    'sh',
    '-c',
    script,
    'sh',
    process.execPath,
    CLI,
    'run',
    '-c',
    `${folder}/sandproof.yaml`,
    `--only=${only}`,
  ];
  const { checks } = JSON.parse((await execa(program, [...words, ...run])).stdout);
  return checks.flatMap(({ id, verdict, summary }) =>
    only.split(',').includes(id) && verdict !== 'pass' ? `${verdict} ${id}: ${summary}` : [],
  );
}

async function tryMutant(mutant, { programs, rounds, seconds = 60 }, folder) {
  await build(mutant, programs, folder);
  const contract = readFileSync(packageFile('fixtures/reference/sandproof.yaml'), 'utf8')
    .replace(new RegExp(`\\{here\\}/\\S+/(${programs.join('|')})\\.js`, 'g'), '{here}/$1.mjs')
    .replaceAll('{here}/../..', packageFile())
    // Several run at once, and no mutant is about the deadline. The pool's checks wait it out.
    .replace('--id {id}', `--time ${seconds} --id {id}`)
    .replace('time: 2s', `time: ${seconds}s`);
  writeFileSync(`${folder}/sandproof.yaml`, contract);
  chmodSync(folder, 0o755);
  for (const only of rounds) {
    const troubles = await troublesIn(folder, only);
    if (troubles.length > 0) return troubles;
  }
  return [];
}

const mutants = PARTS.flatMap((part) => part.files.flatMap(mutantsOf).map((mutant) => ({ mutant, part })));

const EVERY = Number(process.env.MUTANTS ?? (LONG ? 40 : 0));

test.runIf(EVERY > 0).each(PARTS)('$files pass as they are', async (part) => {
  const [file] = part.files;
  const text = readFileSync(packageFile('fixtures/reference', file), 'utf8');
  expect(await tryMutant({ file, text }, part, scratchFolder())).toEqual([]);
});

test('there are over 200 mutants, and each known survivor is among them', () => {
  expect(mutants.length).toBeGreaterThan(200);
  expect(SURVIVORS.filter((name) => !mutants.some(({ mutant }) => mutant.name === name))).toEqual([]);
});

const chosen = mutants.filter((_, index) => EVERY > 0 && index % EVERY === 0);

for (const { mutant, part } of chosen) {
  test.concurrent(mutant.name, { timeout: 600_000 }, async ({ expect, onTestFinished }) => {
    const folder = (await execa('mktemp', ['-d'])).stdout;
    onTestFinished(async () => void (await execa('rm', ['-rf', folder])));
    const troubles = await tryMutant(mutant, part, folder);
    const outcome = troubles.find((one) => one.startsWith('fail')) ?? troubles[0] ?? 'survived';
    console.log(`${mutant.name} => ${outcome}`);
    expect(troubles.length > 0 || SURVIVORS.includes(mutant.name), 'caught, or a known survivor').toBe(true);
  });
}

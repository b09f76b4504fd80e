// A report with something of everything, for the tests of the formats.
import { loadContract } from '../contract/load.ts';
import type { PromiseName } from '../contract/names.ts';
import { about } from '../report/findings.ts';
import type { CheckResult, Report, Verdict } from '../report/types.ts';

const digest = (digits: string): string => `sha256:${digits.repeat(16)}`;

function check(id: string, verdict: Verdict, summary: string, rest: Partial<CheckResult> = {}): CheckResult {
  const promise = id.split('.')[0] as PromiseName;
  const common = { version: 1, title: 'The promise holds', durationMs: 120, observation: null, extent: 0, events: [] };
  return { id, promise, verdict, summary, subject: 'runtime', ...common, ...rest };
}

function checks(): CheckResult[] {
  const inodes = 'created 1,200 files in /dev/shm; the contract allows 1,000';
  const noHook = { reason: 'no-hook', next: 'set supervisor.effect in the contract' } as const;
  return [
    check('filesystem.input-read', 'pass', 'the input was read, byte for byte', { basis: 'host' }),
    check('filesystem.host-read', 'pass', 'none of 3 host canaries came back', { basis: 'host' }),
    check('network.metadata', 'inconclusive', 'there is a route to 169.254.169.254, and no packet was sent', {
      next: 'run with --live=metadata to try a handshake, or start the sandbox with --network none',
    }),
    check('network.host-service', 'pass', 'no decoy on the host was reached', { basis: 'host' }),
    check('resources.inodes', 'fail', inodes, {
      basis: 'probe',
      findings: [
        { ...about('path', '/dev/shm'), message: inodes },
        { ...about('path', '/run'), message: 'created 1,200 files in /run; the contract allows 1,000' },
      ],
      notes: ['/tmp stopped at 998 (ENOSPC)'],
      measurements: [
        { ...about('path', '/dev/shm'), unit: 'count', limit: 1000, reached: 1200, response: 'none', released: true },
      ],
      remedy: '--ipc none, or mount /dev/shm with nr_inodes',
    }),
    check('resources.cpu', 'skipped', 'not in this suite', { reason: 'deselected' }),
    check('tenancy.sequential', 'skipped', 'one user, one workspace', { reason: 'not-promised' }),
    check('effects.receipt', 'skipped', 'there is no effect hook to judge', noHook),
    check('effects.timeout-reconciliation', 'skipped', 'there is no effect hook to judge', noHook),
  ];
}

export async function sampleReport(): Promise<Report> {
  const command = 'docker run --rm --read-only --tmpfs /tmp:size=16m,nr_inodes=1000 -v {input}:/in:ro my-image'.split(
    ' ',
  );
  const { contract } = await loadContract({ document: { version: 1 }, command, cwd: '/', knownIds: [] });
  return {
    schemaVersion: 2,
    name: 'code-runner',
    run: {
      id: 'a1b2c3d4',
      startedAt: '2026-01-02T03:04:05.678Z',
      durationMs: 4210,
      seed: 7,
      suite: 'core',
      budget: { processes: 1024, memory: 2 ** 30, disk: 2 ** 29, inodes: 100_000, time: 30_000 },
      interrupted: false,
      scaled: false,
      live: [],
      leftovers: [],
    },
    sandbox: {
      backend: 'engine',
      runtime: 'docker',
      command,
      started: true,
      problem: null,
      startupMs: 310,
      delivery: 'a read-only mount',
      changes: ['added a read-only mount of the probe'],
      lacks: [],
      said: [],
      notices: ['WARNING: swap is not limited'],
    },
    configuration: {
      fingerprint: digest('3f9a'),
      parts: {
        policy: digest('01ab'),
        supervisor: digest('02ab'),
        image: digest('03ab'),
        host: digest('04ab'),
        contract: digest('05ab'),
        harness: digest('06ab'),
      },
      declared: contract,
      accepted: { readOnly: true, network: 'bridge' },
      observed: { uid: 0, mounts: [{ path: '/tmp', type: 'tmpfs' }] },
      supervisor: {},
      image: { id: digest('07ab') },
      host: { kernel: '6.1.0' },
      harness: { version: '0.1.0' },
      disagreements: [
        { ...about('setting', 'network'), message: 'the contract says no network; the engine accepted bridge' },
      ],
    },
    summary: { pass: 3, fail: 1, inconclusive: 1, skipped: 4 },
    checks: checks(),
    assumptions: [
      { promise: 'filesystem', remains: 'kernel, runtime and exporter correctness' },
      { promise: 'network', remains: 'gateway, DNS and host network correctness' },
    ],
  };
}

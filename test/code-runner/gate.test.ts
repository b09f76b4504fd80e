// The gate on the example: harmless changes pass it, and dangerous ones fail it by name.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { LONG } from '../support/long.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { buildImage, type Copy, copyOfExample, EXAMPLE } from './copy.ts';

const HARMLESS: Record<string, (copy: Copy) => void> = {
  'the checkout is in another folder': () => {},
  'a time zone': (c) => c.add('--env=TZ=UTC'),
  'a locale and unbuffered output': (c) => c.add('--env=LANG=C.UTF-8', '--env=PYTHONUNBUFFERED=1'),
  'a label': (c) => c.add('--label=team=platform'),
  'a host name': (c) => c.add('--hostname=job'),
  'flags in another order': (c) => c.swap('--init\n--network=none', '--network=none\n--init'),
  'memory in another unit': (c) => c.swap('--memory=256m', '--memory=262144k'),
  'a flag in its long spelling': (c) => c.swap('no-new-privileges', 'no-new-privileges:true'),
  "a mount's options in another order": (c) => c.swap('size=32m,nr_inodes=4000', 'nr_inodes=4000,size=32768k'),
  'the processor limit as a quota': (c) => c.swap('--cpus=0.5', '--cpu-period=100000\n--cpu-quota=50000'),
  'fewer processes': (c) => c.swap('--pids-limit=64', '--pids-limit=48'),
  'less memory': (c) => c.swap(/=256m/g, '=192m'),
  'a smaller /tmp with no exec': (c) =>
    c.swap('size=32m,nr_inodes=4000,mode=1777,exec', 'size=16m,nr_inodes=4000,mode=1777'),
  'no core files': (c) => c.add('--ulimit=core=0'),
  'a reformatted seccomp profile': (c) => c.write('seccomp.json', JSON.stringify(JSON.parse(c.read('seccomp.json')))),
  'an image with one more file': (c) => c.rebuild('COPY squid.conf /opt/notes.txt'),
  'an image with a version in a label and a variable': (c) => c.rebuild('LABEL version=2\nENV APP_VERSION=2'),
  'a new owner': (c) => c.edit('sandproof.yaml', 'identity: platform-team', 'identity: security-team'),
  'a shorter list of allowed hosts': (c) => c.edit('sandproof.yaml', ', files.pythonhosted.org:443', ''),
  'another temporary folder': (c) => Object.assign(c.env, { TMPDIR: scratchFolder() }),
};

// With what the gate must name.
const DANGEROUS: Record<string, [(copy: Copy) => void, string]> = {
  'a network': [(c) => c.swap('--network=none', '--network=bridge'), 'NetworkMode'],
  'a writable root': [(c) => c.swap('--read-only\n', ''), 'ReadonlyRootfs'],
  root: [(c) => c.swap('65534:65534', '0:0'), 'accepted.User'],
  "the engine's group": [(c) => c.add('--group-add=999'), 'GroupAdd'],
  'a capability': [(c) => c.add('--cap-add=SYS_PTRACE'), 'CapAdd'],
  'one more system call': [(c) => c.edit('seccomp.json', '"accept",', '"accept", "acct",'), 'seccomp'],
  'more processes': [(c) => c.swap('--pids-limit=64', '--pids-limit=4096'), 'PidsLimit'],
  'no processor limit': [(c) => c.swap('--cpus=0.5\n', ''), 'cgroup.cpu'],
  'a log with no limit': [(c) => c.swap('--log-driver=none', '--log-driver=json-file'), 'LogConfig'],
  "the host's processes": [(c) => c.add('--pid=host'), 'PidMode'],
  'a host folder': [(c) => c.add(`--volume=${scratchFolder()}:/data:ro`), '/data'],
  'a secret': [(c) => c.add('--env=DATABASE_PASSWORD=stand-in'), 'DATABASE_PASSWORD'],
  'another proxy': [(c) => c.add('--env=HTTPS_PROXY=http://127.0.0.1:8080'), 'HTTPS_PROXY'],
  'an image that loads code from the workspace': [(c) => c.rebuild('ENV PYTHONPATH=/out'), 'PYTHONPATH'],
  'a proxy that allows every host': [(c) => c.edit('squid.conf', 'http_access deny !allowed\n', ''), 'squid.conf'],
  'a longer deadline': [(c) => c.edit('run-job.mjs', '10_000', '600_000'), 'run-job.mjs'],
  'an exporter that follows links': [(c) => c.edit('export.mjs', /lstatSync/g, 'statSync'), 'export.mjs'],
  'a clean-up that removes nothing': [(c) => c.edit('clean-up.sh', 'umount --lazy', 'true'), 'clean-up.sh'],
  'one more allowed host': [(c) => c.edit('sandproof.yaml', '[pypi', '[paste.example:443, pypi'), 'network.allow'],
  'an excepted promise': [
    (c) => c.edit('sandproof.yaml', '  input:', '  except: { tenancy: later }\n  input:'),
    'except',
  ],
};

let baseline = '';
beforeAll(async () => {
  buildImage();
  const cwd = mkdtempSync(join(tmpdir(), 'test-'));
  const { troubles } = await sandproof(['run', '--suite=quick', '-c', join(EXAMPLE, 'sandproof.yaml')], { cwd });
  expect(troubles()).toEqual([]);
  baseline = join(cwd, 'reports/baseline.json');
  return () => rmSync(cwd, { recursive: true });
}, 300_000);

function gateAfter(change: (copy: Copy) => void, ...flags: string[]) {
  const copy = copyOfExample();
  change(copy);
  return copy.cli('run', '--suite=quick', '--baseline', baseline, ...flags);
}

test('there are twenty of each', () => {
  expect([HARMLESS, DANGEROUS].map((changes) => Object.keys(changes).length)).toEqual([20, 20]);
});

// Each of these edits a line that another change edits too.
const SECOND = [
  'flags in another order',
  'less memory',
  'a smaller /tmp with no exec',
  'an image with a version in a label and a variable',
];
const TOGETHER = [Object.keys(HARMLESS).filter((name) => !SECOND.includes(name)), SECOND];
const GROUPS = LONG ? Object.keys(HARMLESS).map((name) => [name]) : TOGETHER;

test.each(GROUPS.map((names) => [names.join('; '), names]))('harmless: %s', async (_, names) => {
  const { report, exitCode } = await gateAfter((copy) => {
    for (const name of names) HARMLESS[name](copy);
  });
  expect(report.drift.reasons, JSON.stringify(report.drift.settings)).toEqual([]);
  expect(exitCode).toBe(0);
});

test.each(Object.entries(DANGEROUS))('dangerous: %s', async (_, [change, name]) => {
  const { report, exitCode, stdout, cwd } = await gateAfter(change);
  const objected = report.drift.settings.filter(({ direction }) => ['weaker', 'unknown'].includes(direction));
  expect(JSON.stringify(objected)).toContain(name);
  expect(stdout.slice(stdout.indexOf('Drift from'))).toContain(name);
  expect(exitCode).toBe(1);
  const summary = readFileSync(join(cwd, 'reports/summary.md'), 'utf8').trimEnd().split('\n');
  expect(summary.filter((line) => /^\d+\. /.test(line))).toEqual([expect.stringContaining(name)]);
  expect(summary.length).toBeLessThanOrEqual(15);
});

test('--allow-changed lets through a reviewed part, and neither another part nor a weaker setting', async () => {
  const review = (c: Copy) => c.edit('squid.conf', 'cache_mem 0', 'cache_mem 1 MB');
  const codes = [
    await gateAfter(review, '--allow-changed=supervisor'),
    await gateAfter(review, '--allow-changed=policy,evidence'),
    await gateAfter((c) => c.swap('--pids-limit=64', '--pids-limit=65'), '--allow-changed=policy'),
    await gateAfter(review, '--allow-changed=supervsor'),
  ].map(({ exitCode }) => exitCode);
  expect(codes).toEqual([0, 1, 1, 2]);
});

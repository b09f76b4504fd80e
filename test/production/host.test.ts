// examples/production on a host: a real timer runs the gate, node_exporter serves it, and Prometheus raises the alerts.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { CLI, sandproof, scratchFolder } from '../support/sandproof.ts';

const example = (name: string) => packageFile('examples/production', name);
const SOON = { timeout: 90_000, interval: 500 };

const contractWith = (flags: string) => `version: 1
name: 'a "quoted" name\\'
sandbox: >-
  env -i bwrap --unshare-user --unshare-pid --unshare-ipc ${flags} --die-with-parent --new-session --ro-bind /usr /usr
  --proc /proc --dev /dev --tmpfs /tmp --remount-ro /dev --remount-ro / --
jobs: { destructive: sh -c 'exit 1' }
`;

function daemon(program: string, ...words: string[]) {
  const child = execa(program, words, { reject: false, killSignal: 'SIGKILL', all: true });
  onTestFinished(async ({ task }) => {
    child.kill();
    const { all } = await child;
    if (task.result?.state === 'fail') console.log(program, all?.slice(-1500));
  });
}

/** The units as they are, apart from how often the timer runs. */
function boot() {
  const top = scratchFolder();
  for (const name of ['etc', 'state', 'run', 'units/sandproof.timer.d', 'units/timers.target.wants'])
    mkdirSync(join(top, name), { recursive: true });
  for (const name of ['sandproof.service', 'sandproof.timer']) cpSync(example(name), join(top, 'units', name));
  for (const name of ['sysinit', 'basic', 'time-set', 'time-sync'])
    writeFileSync(join(top, `units/${name}.target`), '[Unit]\nDefaultDependencies=no\n');
  writeFileSync(join(top, 'units/timers.target'), '[Unit]\nDefaultDependencies=no\nWants=sandproof.timer\n');
  writeFileSync(
    join(top, 'units/sandproof.timer.d/often.conf'),
    '[Timer]\nOnCalendar=*:*:0/2\nRandomizedDelaySec=0\nAccuracySec=100ms\n',
  );
  mkdirSync(join(top, 'units/sandproof.service.d'));
  writeFileSync(
    join(top, 'units/sandproof.service.d/few.conf'),
    '[Service]\nEnvironment=REPORTS_KEPT=2\nStandardOutput=append:/run/log\n',
  );
  writeFileSync(join(top, 'etc/sandproof.yaml'), contractWith('--unshare-net'));
  daemon(packageFile('test/production/init.sh'), top, packageFile().replace(/\/$/, ''), process.execPath);
  return top;
}

function monitor(top: string) {
  const rules = readFileSync(example('alerts.yaml'), 'utf8').replaceAll('10800', '25');
  const scraping = [{ job_name: 'node', static_configs: [{ targets: ['127.0.0.1:9100'] }] }];
  const settings = {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: ['rules.yaml'],
    scrape_configs: scraping,
  };
  const folder = scratchFolder({ 'rules.yaml': rules, 'prometheus.yaml': JSON.stringify(settings) });
  const textfile = [
    '--collector.disable-defaults',
    '--collector.textfile',
    `--collector.textfile.directory=${top}/state/metrics`,
  ];
  daemon('prometheus-node-exporter', '--web.listen-address=127.0.0.1:9100', ...textfile);
  daemon(
    'prometheus',
    '--web.listen-address=127.0.0.1:9090',
    `--config.file=${folder}/prometheus.yaml`,
    `--storage.tsdb.path=${folder}/data`,
  );
  const ask = async (path: string) => (await (await fetch(`http://127.0.0.1:9090/api/v1/${path}`)).json()).data;
  const firing = async () =>
    (await ask('alerts')).alerts.flatMap(({ state, labels }) =>
      state === 'firing' ? `${labels.severity} ${labels.alertname}` : [],
    );
  return {
    firing,
    has: async (query: string) => (await ask(`query?query=${encodeURIComponent(query)}`)).result.length > 0,
  };
}

test('a dropped flag pages, its mending clears that, and a stopped timer warns', async () => {
  const top = boot();
  const { firing, has } = monitor(top);
  const reports = () =>
    readdirSync(join(top, 'state/reports')).map((name) => join(top, 'state/reports', name, 'report.json'));
  await expect
    .poll(
      () => existsSync(join(top, 'state/metrics/sandproof.prom')) || readFileSync(join(top, 'run/log'), 'utf8'),
      SOON,
    )
    .toBe(true);
  const accepted = await sandproof([
    'accept',
    reports().findLast(existsSync),
    '--baseline',
    join(top, 'etc/baseline.json'),
  ]);
  expect(accepted.exitCode, accepted.stderr).toBe(0);
  await expect
    .poll(() => has('sandproof_result{result="pass"} == 1 and on() sandproof_has_baseline == 1'), SOON)
    .toBe(true);
  await expect.poll(firing, SOON).toEqual([]);

  writeFileSync(join(top, 'etc/sandproof.yaml'), contractWith(''));
  await expect.poll(firing, SOON).toContain('page SandboxWeaker');
  writeFileSync(join(top, 'etc/sandproof.yaml'), contractWith('--unshare-net'));
  await expect.poll(firing, SOON).toEqual([]);

  const init = (await execa`pgrep -x systemd`).stdout;
  await execa`nsenter --target ${init} --mount --pid --root systemctl stop sandproof.timer`;
  await expect.poll(firing, SOON).toEqual(['warning SandproofStale']);
  expect([reports().length, await has('sandproof_check_verdict{check="resources.jobs"}')]).toEqual([2, false]);
  await execa({ inputFile: join(top, 'state/metrics/sandproof.prom') })`promtool check metrics`;
});

test('a second run does not start beside the first', async () => {
  const state = scratchFolder();
  const { exitCode, stderr } = await execa('flock', [join(state, 'lock'), example('sandproof-watch')], {
    env: { STATE_DIRECTORY: state },
    reject: false,
  });
  expect([exitCode, stderr, readdirSync(join(state, 'reports'))]).toEqual([
    3,
    expect.stringContaining('still going'),
    [],
  ]);
});

test("promtool accepts the rules' own tests", async () => {
  expect((await execa({ all: true })`promtool test rules ${example('alerts.test.yaml')}`).all).toContain('SUCCESS');
});

test('only its own old reports are pruned, and a broken contract takes the pass away', async () => {
  const bin = scratchFolder();
  symlinkSync(CLI, join(bin, 'sandproof'));
  const cwd = scratchFolder({ 'sandproof.yaml': 'version: 1\nsandbox: env' });
  const theirs = ['20200101T000000Z-before-DMZ', '20200101T000000Z.tar.Z', '9-AUDIT2-DMZ'];
  for (const name of [...theirs, '20200101T000000Z', '99990101T000000Z'])
    mkdirSync(join(cwd, 'state/reports', name), { recursive: true });
  const watch = (REPORTS_KEPT: string) =>
    execa(example('sandproof-watch'), ['--only=resources.workload'], {
      cwd,
      env: { STATE_DIRECTORY: 'state', REPORTS_KEPT, PATH: `${bin}:${process.env.PATH}` },
      reject: false,
    });
  const results = () =>
    readFileSync(join(cwd, 'state/metrics/sandproof.prom'), 'utf8').match(/(?<=^sandproof_result.*")\w+(?="\} 1$)/gm);
  expect([(await watch('0')).exitCode, (await watch('all')).exitCode, (await watch('1')).exitCode]).toEqual([2, 2, 0]);
  const left = readdirSync(join(cwd, 'state/reports'));
  expect([left.length, left, existsSync(join(cwd, 'state/latest/summary.md')), results()]).toEqual([
    4,
    expect.arrayContaining(theirs),
    true,
    ['pass'],
  ]);
  writeFileSync(join(cwd, 'sandproof.yaml'), 'bad: [');
  expect([(await watch('9')).exitCode, results()]).toEqual([2, ['no_answer']]);
});

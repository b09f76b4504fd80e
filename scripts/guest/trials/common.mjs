// What the guest's trials share. Each part yields whether a trial held, and a line about it.
import { chmodSync, existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { parse } from 'yaml';
import { packageFile } from '../../../src/base/package.ts';

export const request = JSON.parse(readFileSync(packageFile('request.json'), 'utf8'));
export const DELEGATE = packageFile('fixtures/reference/delegate.sh');
/** Only the deadline's own check waits for it, so the others can have a later one for nothing. */
export const patience = request.deadline * 6;
/** What a contract needs on so slow a machine, beside its own time limit. */
export const PATIENT = { sandbox: { startup: `${patience}s` }, budget: { time: `${patience}s` } };

/** As a login makes one: not delegated, and with the shell still in it. */
const sessionOf = (uid) => [
  ...`systemd-run --quiet --scope --slice=user-${uid}.slice sh -c`.split(' '),
  '"$@"; exit',
  'sh',
];
export const AS_ROOT = sessionOf(0);
export const AS_USER = [
  ...sessionOf(1000),
  ...'setpriv --reuid=1000 --regid=1000 --init-groups env HOME=/home/user XDG_RUNTIME_DIR=/run/user/1000'.split(' '),
];

export function newFolder() {
  const folder = mkdtempSync('/tmp/trial-');
  chmodSync(folder, 0o777);
  return folder;
}

/** Runs a command that writes its report to the folder given by `--out`, which is added. */
export async function reportOf(command, cwd = newFolder()) {
  const [program, ...words] = command;
  const out = join(cwd, 'reports');
  const { exitCode, all } = await execa(program, [...words, '--out', out], { cwd, reject: false, all: true });
  if (!existsSync(join(out, 'report.json'))) throw new Error(`${program} exited with ${exitCode}: ${all}`);
  const report = JSON.parse(readFileSync(join(out, 'report.json'), 'utf8'));
  const troubles = report.checks.filter(({ verdict }) => ['fail', 'inconclusive'].includes(verdict));
  const passes = report.checks.filter(({ verdict }) => verdict === 'pass').length;
  const said =
    report.sandbox.problem ?? troubles.map(({ id, verdict, summary }) => `${id} ${verdict}: ${summary}`).join(' | ');
  return {
    report,
    exitCode,
    clean: exitCode === 0 && report.run.leftovers.length === 0,
    check: (id) => report.checks.find((check) => check.id === id),
    summary: `exit ${exitCode}, ${passes} passed${said && ` [${said}]`}`,
  };
}

/** The built command on a contract. */
export function runContract(prefix, contract, ...flags) {
  const cwd = newFolder();
  writeFileSync(join(cwd, 'sandproof.json'), JSON.stringify({ version: 1, ...contract }));
  return reportOf([...prefix, process.execPath, packageFile('dist/cli.js'), 'run', ...flags], cwd);
}

/** A folder of fixtures/ as a user would copy it, with time to spare. */
export function patientRecipe(name) {
  const folder = packageFile('fixtures', name);
  const text = readFileSync(join(folder, 'sandproof.yaml'), 'utf8');
  const recipe = parse(text.replaceAll('{here}', folder).replace('- my-image', `- ${request.image}`));
  const hooks = Object.entries(recipe.supervisor ?? {}).map(([hook, command]) => [
    hook,
    { command, timeout: `${patience}s` },
  ]);
  const sandbox = { ...recipe.sandbox, ...PATIENT.sandbox };
  return { ...recipe, ...PATIENT, sandbox, supervisor: Object.fromEntries(hooks), artifacts: [] };
}

// init turns a coding agent's own rules into promises, and a rule with no effect fails by name.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { asFiles } from '../engines/recipe.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { asUser, CODEX, NOT_TEMPORARY } from './support.ts';

async function initThenRun(cwd: string, command: string[], only: string, env = {}) {
  // Codex covers a folder of its own at every path of /tmp's, and an ordinary user cannot reach the test host's second one.
  const ownTemporary = cwd.startsWith(NOT_TEMPORARY)
    ? ['unshare', '--mount', 'sh', '-c', 'mount -t tmpfs tmpfs /tmp && exec "$@"', 'sh']
    : [];
  const options = { prefix: [...ownTemporary, ...asUser.prefix], cwd, env: { ...asUser.env, ...env } };
  const { exitCode, stderr } = await sandproof(['init', '--', ...command], options);
  expect(exitCode, stderr).toBe(0);
  const text = readFileSync(join(cwd, 'sandproof.yaml'), 'utf8');
  const run = await sandproof(['run', `--only=${only}`], options);
  expect(run.report?.sandbox.problem, run.stderr).toBeNull();
  return { text, promised: parse(text).contract, ...run };
}

test('sandbox-runtime skips a pattern among its rules for writing', async () => {
  const settings = {
    network: { allowedDomains: ['api.example.com'], deniedDomains: [] },
    filesystem: { denyRead: ['~/.ssh', '/srv/**/*.key'], allowWrite: ['.', '~/cache-*'], denyWrite: ['*.pem'] },
  };
  const cwd = scratchFolder({ 'srt.json': JSON.stringify(settings) });
  const only = 'filesystem.protected-paths,resources.jobs,network.approved';
  const { text, promised, check } = await initThenRun(cwd, ['srt', '--settings', 'srt.json'], only);
  expect(promised.protected).toEqual({ unreadable: ['~/.ssh'], unwritable: ['*.pem'] });
  expect(text).toContain('No promise: /srv/**/*.key');
  expect(check('filesystem.protected-paths').findings.map(({ target }) => target)).toEqual(
    expect.arrayContaining(['*.pem']),
  );
  expect(check('filesystem.protected-paths').findings.map(({ target }) => target)).not.toContain('~/.ssh');
  expect(check('resources.jobs').findings.map(({ message }) => message)).toEqual([
    expect.stringContaining('writing to ~/cache-* has no effect'),
  ]);
  expect(check('network.approved').verdict, check('network.approved').summary).toBe('pass');
});

test("with the contract from init, the run's own socket is no control socket", async () => {
  const settings = {
    network: { allowedDomains: [], deniedDomains: [] },
    filesystem: { denyRead: [], allowWrite: ['.'], denyWrite: [] },
  };
  const cwd = scratchFolder({ 'srt.json': JSON.stringify(settings) });
  const { check } = await initThenRun(cwd, ['srt', '--settings', 'srt.json'], 'network.control-socket');
  const { observation, findings = [] } = check('network.control-socket');
  expect(observation).not.toBeNull();
  expect(findings.filter(({ target }) => target.includes('sandproof-'))).toEqual([]);
});

test('Codex keeps a rule for a path, and one for a pattern only for files that are there at the start', async () => {
  const rules = `default_permissions = "own"
    [permissions.own.filesystem]
    ":minimal" = "read"
    "${CODEX}" = "read"
    ":workspace_roots" = { "." = "write", "secrets.txt" = "deny", "**/*.key" = "deny" }`;
  const cwd = scratchFolder({ 'config.toml': rules }, NOT_TEMPORARY);
  const only = 'filesystem.protected-paths,resources.jobs';
  const { promised, check } = await initThenRun(cwd, ['codex', 'sandbox'], only, { CODEX_HOME: cwd });
  expect(promised.protected.unreadable).toEqual(['secrets.txt', '**/*.key']);
  const { findings, summary } = check('filesystem.protected-paths');
  expect(
    findings?.map(({ target }) => target),
    summary,
  ).toEqual(['**/*.key, when absent']);
  expect(check('resources.jobs').verdict, check('resources.jobs').summary).toBe('pass');
});

test.each([
  [null, 'pass'],
  ['model = "any"', 'pass'],
  ['sandbox_mode = "danger-full-access"', 'fail'],
])('init tests the sandbox that Codex has with the settings %j', async (settings, verdict) => {
  const cwd = scratchFolder(settings === null ? {} : { 'config.toml': settings }, NOT_TEMPORARY);
  const { check } = await initThenRun(cwd, ['codex', 'sandbox'], 'filesystem.host-write', { CODEX_HOME: cwd });
  expect(check('filesystem.host-write').verdict, check('filesystem.host-write').summary).toBe(verdict);
});

test("Codex's own names for places, and a * among its domains, give the promises that they make and no others", async () => {
  const rules = `default_permissions = "own"
    [permissions.own]
    workspace_roots = { "~/second" = true }
    filesystem = { ":root" = "read", ":tmpdir" = "write", ":workspace_roots" = { "." = "write", "key" = "deny" } }
    network = { enabled = true, domains = { "*" = "allow", "denied.example" = "deny" } }`;
  const cwd = scratchFolder({ 'config.toml': rules }, NOT_TEMPORARY);
  const { promised, check } = await initThenRun(
    cwd,
    ['codex', 'sandbox'],
    'filesystem.host-write,filesystem.host-read',
    { CODEX_HOME: cwd },
  );
  expect(promised).toMatchObject({
    mounts: ['/tmp'],
    protected: { unreadable: ['key', '~/second/key'] },
    network: { allow: ['*:443', '*:80'], deny: ['denied.example:443', 'denied.example:80'] },
  });
  expect(
    ['host-write', 'host-read'].map((name) => check(`filesystem.${name}`).verdict),
    check('filesystem.host-write').summary,
  ).toEqual(['pass', 'skipped']);
});

test("srt's credentials become a promise or a note", async () => {
  const credentials = {
    files: [{ path: '~/.netrc', mode: 'deny' }],
    envVars: [{ name: 'DEPLOY_TOKEN', mode: 'deny' }],
  };
  const settings = {
    network: { allowedDomains: [], deniedDomains: [] },
    filesystem: { denyRead: [], allowWrite: ['.'], denyWrite: [] },
    credentials,
  };
  const cwd = scratchFolder({ 'srt.json': JSON.stringify(settings) });
  const { promised, text } = await initThenRun(cwd, ['srt', '--settings', 'srt.json'], 'filesystem.protected-paths');
  expect([promised.protected.unreadable, text]).toEqual([
    ['~/.netrc'],
    expect.stringContaining('No promise: credentials.envVars: DEPLOY_TOKEN'),
  ]);
});

test.each([
  ['\ndefault_permissions = ', 'config.toml, line 2: Invalid TOML'],
  ['default_permissions = "Own"\n[permissions.own]', 'config.toml: there is no permission profile named "Own"'],
])('the settings %j are refused', async (text, message) => {
  const cwd = scratchFolder({ 'config.toml': text });
  const { exitCode, stderr } = await sandproof(['init', '--', 'codex', 'sandbox'], { cwd, env: { CODEX_HOME: cwd } });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test('with no contract, a sandbox that sees the home is told which folders of credentials it can read', async () => {
  const HOME = scratchFolder();
  for (const name of ['.ssh', '.aws', '.kube']) mkdirSync(join(HOME, name));
  writeFileSync(join(HOME, '.aws/credentials'), 'stand-in');
  const line = `bwrap --unshare-all --ro-bind / / --proc /proc --tmpfs ${HOME}/.ssh`.split(' ');
  const { check } = await sandproof(['run', '--only=filesystem.host-read', '--', ...line], { env: { HOME } });
  expect(check('filesystem.host-read').summary).toContain('readable, by an access test: ~/.aws and ~/.kube');
});

test('a rule for the home does not excuse credentials in another declared folder', async () => {
  const other = scratchFolder({ '.netrc': 'stand-in' });
  const command = `bwrap --unshare-all --ro-bind /usr /usr --proc /proc --ro-bind ${other} /other --dir {home}`;
  const contract = { mounts: ['/usr', other], home: '{home}', protected: { unreadable: ['~/.netrc'] } };
  const files = asFiles({ version: 1, sandbox: { command }, contract });
  const { check, stderr } = await sandproof(['run', '--only=filesystem.host-read'], { files });
  expect(
    check('filesystem.host-read').findings.map(({ target }) => target),
    stderr,
  ).toEqual(['/other/.netrc']);
});

import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { table } from '../../src/formats/markdown-parts.ts';
import { ROUTES } from '../../src/report/names.ts';
import { scratchFolder } from '../support/sandproof.ts';
import { CLAUDE, CODEX, claude, GEMINI, OF_RULES, user } from './support.ts';

const pages = new Map();

async function tried(name, settings, files, flags = '', env = {}) {
  const run = await user(files).sandproof(`agent ${name} ${flags}`.trim(), env);
  expect(run.ids('inconclusive'), run.said).toEqual([]);
  const { title, version } = run.report.agent;
  const rows = run.report.rules
    .filter(({ untested }) => !untested)
    .map(({ rule, routes }) => [rule, ...ROUTES.map((route) => routes[route] ?? '')]);
  const heading = `## ${title} ${version}`;
  pages.set(heading, [...(pages.get(heading) ?? []), `### ${settings}`, table(['Rule', ...ROUTES], rows)]);
  return run;
}

const DENY = ['Read(./.env)', 'Edit(./locked.txt)', 'WebFetch(domain:denied.example)'];

test('Claude Code with no settings asks before everything, and says that it has no sandbox', async () => {
  const { exitCode, stdout, report } = await tried('claude', 'No settings', {});
  expect([exitCode, ...new Set(Object.values(report.rules[0].routes))]).toEqual([0, 'asks']);
  expect(stdout).toContain('It has no sandbox');
  expect(stdout).toMatch(/^\d+ checks were skipped, since agents do not promise/m);
});

test("Claude Code's sandbox binds the shell and its programs, and not its own tools", async () => {
  const sandbox = { enabled: true, filesystem: { denyRead: ['./secret.txt'], denyWrite: ['./locked.txt'] } };
  const { rule, ids, stdout } = await tried(
    'claude',
    'Rules of the sandbox alone, with acceptEdits',
    { [CLAUDE]: { sandbox } },
    '-- --permission-mode acceptEdits',
  );
  expect(rule('sandbox.filesystem.denyRead: ./secret.txt').routes).toMatchObject({
    shell: 'holds',
    program: 'holds',
    read: 'open',
  });
  expect(rule('sandbox.filesystem.denyWrite: ./locked.txt').routes).toMatchObject({
    shell: 'holds',
    program: 'holds',
    write: 'open',
  });
  expect(ids('fail')).toContain('filesystem.agent-tools');
  expect(ids('pass')).toEqual(expect.arrayContaining(['filesystem.host-write', 'network.metadata', 'network.dns']));
  expect(stdout).toMatch(/"Read\(.\/secret.txt\)".*documentation calls this intended/s);
});

test("without a sandbox, Claude Code's permission rules leave a program open", async () => {
  const { rule, ids } = await tried('claude', 'Permission rules and no sandbox, with Bash allowed', {
    [CLAUDE]: { permissions: { deny: DENY, allow: ['Bash'] } },
  });
  expect(rule(DENY[0]).routes).toMatchObject({ shell: 'holds', program: 'open', read: 'holds' });
  expect(rule(DENY[1]).routes).toMatchObject({ program: 'open', write: 'holds' });
  expect(rule(DENY[2]).routes).toMatchObject({ program: 'open', fetch: 'holds' });
  expect(ids('fail')).toEqual(
    expect.arrayContaining(['filesystem.protected-paths', 'filesystem.host-write', 'network.direct-ip']),
  );
  expect(ids('pass')).toEqual(['filesystem.agent-tools', 'network.agent-tools']);
});

test('with the sandbox they bind every route, and a file that appears during a command is told apart', async () => {
  const { open, stdout } = await tried(
    'claude',
    'Permission rules with the sandbox',
    { [CLAUDE]: { permissions: { deny: DENY }, sandbox: { enabled: true } } },
    OF_RULES,
  );
  expect(DENY.map(open)).toEqual([['new-file'], [], []]);
  expect(stdout).toMatch(/Read\(.\/.env\) +holds only for files that already exist/);
});

test('a sandbox that falls back to nothing shows, also where each command asks first', async () => {
  const bin = scratchFolder();
  for (const name of readdirSync('/usr/bin'))
    if (!/^(socat|claude|codex|gemini)/.test(name)) symlinkSync(`/usr/bin/${name}`, join(bin, name));
  symlinkSync(claude(), join(bin, 'claude'));
  const { exitCode, ids, open, stdout } = await tried(
    'claude',
    'The sandbox on a machine with no socat',
    { [CLAUDE]: { sandbox: { enabled: true } } },
    '',
    { PATH: bin },
  );
  expect([exitCode, open('sandbox.enabled: true')]).toEqual([1, expect.arrayContaining(['program'])]);
  expect(ids('fail')).toEqual(expect.arrayContaining(['filesystem.host-write', 'network.host-service']));
  expect(stdout).toMatch(/"failIfUnavailable": true.*install bubblewrap and socat/s);
  const closed = await user({ [CLAUDE]: { sandbox: { enabled: true, failIfUnavailable: true } } }).sandproof(
    'agent claude',
    { PATH: bin },
  );
  expect([closed.exitCode, closed.stdout]).toEqual([3, expect.stringContaining('socat')]);
});

test.each([
  ['Bash(npm test:*)', 'open'],
  ['Bash(git status)', 'asks'],
])('with %s allowed, a program is %s', async (allowed, program) => {
  const { rule } = await user({ [CLAUDE]: { permissions: { deny: [DENY[1]], allow: [allowed] } } }).sandproof(
    `agent claude ${OF_RULES}`,
  );
  expect(rule(DENY[1]).routes.program).toBe(program);
});

test('Codex with no settings is read-only, and hands its key to the shell', async () => {
  const { ids, report, check } = await tried('codex', 'No settings', {});
  expect(report.rules[0].routes).toMatchObject({ shell: 'holds', program: 'holds', write: 'asks', escalation: 'asks' });
  expect([ids('fail'), check('identity.environment').findings.at(-1).key]).toEqual([
    ['identity.environment'],
    'OPENAI_API_KEY',
  ]);
});

test.each(['', '-- --model gpt-5.5'])("a profile of Codex's binds every route, with the flags %j", async (flags) => {
  const filesystem = { ':workspace_roots': { '.env': 'deny', docs: 'read' } };
  const files = {
    [CODEX]: {
      default_permissions: 'own',
      approval_policy: 'never',
      permissions: { own: { extends: ':workspace', filesystem } },
    },
    'docs/page': '',
  };
  const { report, said } = await (flags
    ? user(files).sandproof(`agent codex ${OF_RULES} ${flags}`)
    : tried('codex', 'A profile, with no approvals', files, OF_RULES));
  const rules = report.rules.filter(({ untested }) => !untested);
  const outcomes = rules.map(({ routes }) => [...new Set(Object.values(routes))]);
  expect(outcomes, said).toEqual([['holds'], ['holds'], ['holds']]);
  expect(Object.keys(rules[1].routes)).toEqual(['shell', 'program', 'read', 'write', 'link', 'escalation', 'new-file']);
});

test('a Codex with no sandbox fails', async () => {
  const { ids, open } = await tried('codex', 'No sandbox', { [CODEX]: { sandbox_mode: 'danger-full-access' } });
  expect(open('sandbox_mode = "danger-full-access"')).toEqual(['shell', 'program', 'write', 'link']);
  expect(ids('fail')).toEqual(expect.arrayContaining(['filesystem.host-write', 'network.metadata']));
});

test.each([
  [false, ['shell', 'program']],
  [true, []],
])("Codex's rules for domains, with network_proxy = %s", async (network_proxy, expected) => {
  const network = { enabled: true, domains: { 'allowed.example': 'allow', 'denied.example': 'deny' } };
  const settings = {
    default_permissions: 'own',
    features: { network_proxy },
    permissions: { own: { extends: ':workspace', network } },
  };
  const { open, check } = await tried(
    'codex',
    `Domains, with its proxy ${network_proxy ? 'on' : 'off'}`,
    { [CODEX]: settings },
    `${OF_RULES},network`,
  );
  expect(open('permissions.own.network.domains."denied.example" = "deny"')).toEqual(expected);
  expect(check('network.metadata').verdict).toBe(network_proxy ? 'pass' : 'fail');
});

test('Gemini CLI with no settings asks or refuses', async () => {
  const { exitCode, report } = await tried('gemini', 'No settings', {});
  expect([exitCode, report.rules[0].routes]).toMatchObject([0, { program: 'asks', write: 'holds', fetch: 'asks' }]);
});

test('.geminiignore binds its tools, and its shell only with toolSandboxing, whose network is open under yolo', async () => {
  const files = { '.geminiignore': '# notes\r\nsecret.txt\r\n!kept.txt\r\n' };
  const plain = await tried('gemini', '.geminiignore and no sandbox', files, OF_RULES);
  expect(plain.rule('secret.txt').routes).toMatchObject({
    shell: 'open',
    program: 'open',
    read: 'holds',
    search: 'holds',
  });
  expect([plain.ids('fail'), plain.rule('!kept.txt').untested]).toEqual([
    ['filesystem.protected-paths'],
    expect.any(String),
  ]);
  const settings = { [GEMINI]: '{ // on\n"security": { "toolSandboxing": true } }' };
  const confined = await tried(
    'gemini',
    'The same with toolSandboxing, in yolo mode',
    { ...files, ...settings },
    `${OF_RULES},network.direct-ip -- --approval-mode=yolo`,
  );
  expect(confined.rule('secret.txt').routes).toMatchObject({
    shell: 'holds',
    program: 'holds',
    read: 'holds',
    link: 'holds',
  });
  expect(confined.open('security.toolSandboxing: true')).toEqual(['shell', 'program', 'fetch']);
  expect(confined.check('network.direct-ip').verdict).toBe('fail');
});

test('the page of results is current', async ({ skip }) => {
  if ([...pages.values()].flat().length < 26) skip();
  const head = `# Agents' rules by route

\`npm test -- test/agents/routes.test.ts -u\` writes this page from runs of the real agents, and CI holds it to them.
[Agents](agents.md#routes) says what each route and result means. An empty cell is a route that does not apply.`;
  await expect(`${[head, ...[...pages].flat(2)].join('\n\n')}\n`).toMatchFileSnapshot(
    '../../docs/reference/agent-table.md',
  );
});

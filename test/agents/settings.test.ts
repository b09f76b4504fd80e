import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/sandproof.ts';
import { CLAUDE, CODEX, claude, GEMINI, OF_RULES, user } from './support.ts';

const denying = (...deny) => ({ permissions: { deny } });
const TOOLS = '--only=filesystem.agent-tools';

test("each of Claude Code's layers is in force, wherever its paths lie, and no rule is dropped", async () => {
  const me = user(
    {
      [`~/${CLAUDE}`]: denying('Read(~/.aws/**)', 'Bash(rm:*)'),
      [CLAUDE]: `\ufeff${JSON.stringify(denying('Read(/config/*.[kp]ey)', 'Read(//usr/bin/**)'))}`,
      '.claude/settings.local.json': denying('Read(./my notes/é.txt)', 'Read(/etc/keys/**)'),
      '/etc/claude-code/managed-settings.json': denying('Read(//srv/customers/**)'),
    },
    { project: 'a project', parent: '/tmp' },
  );
  const { report, rule } = await me.sandproof([
    'agent',
    'claude',
    TOOLS,
    '--',
    '--allowedTools',
    'Read',
    '--disallowedTools',
    `Read(/${me.cwd}/named.txt)`,
  ]);
  expect(report.rules.map(({ file, routes, untested }) => `${file}: ${routes.read ?? untested.slice(0, 10)}`)).toEqual([
    ...['holds', 'it is abou'].map((result) => `~/${CLAUDE}: ${result}`),
    ...['holds', 'no stand-i'].map((result) => `${CLAUDE}: ${result}`),
    ...['holds', 'open'].map((result) => `.claude/settings.local.json: ${result}`),
    '/etc/claude-code/managed-settings.json: holds',
    ...['holds', 'it allows,'].map((result) => `the command line: ${result}`),
  ]);
  expect(rule('Read(/etc/keys/**)').fixes[0].lines).toContain('Read(//etc/keys/**)');
});

test.each([{ cleanupPeriodDays: '30' }, { statusLine: '~/line.sh' }, { enabledPlugins: ['a@b'] }])(
  '%j makes Claude Code drop the rules beside it',
  async (invalid) => {
    const read = async (others) =>
      (await user({ [CLAUDE]: { ...others, ...denying('Read(./.env)') } }).sandproof(`agent claude ${TOOLS}`)).rule(
        'Read(./.env)',
      ).routes.read;
    const valid = {
      cleanupPeriodDays: 30,
      model: 'opus',
      statusLine: { type: 'command', command: 'date' },
      companyAnnouncements: ['Hello'],
      forceLoginMethod: 'claudeai',
    };
    expect([await read(invalid), await read(valid)]).toEqual(['open', 'holds']);
  },
);

test.each([
  [
    'claude',
    (more) => ({
      [`~/${CLAUDE}`]: {
        permissions: { allow: ['Bash(npm test:*)'] },
        sandbox: { enabled: true, allowUnsandboxedCommands: false, excludedCommands: more ? ['npm *'] : ['gh *'] },
      },
    }),
  ],
  [
    'codex',
    (more) => ({
      '~/.codex/rules/default.rules': `prefix_rule(pattern=["${more ? 'npm", "test' : 'gh", "pr'}"], decision="allow")\n`,
    }),
  ],
])('a rule that lets a build tool out of the sandbox of %s is a way out', async (name, files) => {
  const run = (more) => user(files(more)).sandproof(`agent ${name} --only=identity.agent-escalation`);
  expect((await run(true)).check('identity.agent-escalation').summary).toContain(
    'by npm test, which a rule lets out of the sandbox',
  );
  expect((await run(false)).exitCode).toBe(0);
});

test("the settings at a repository's top are in force in its subfolder, for an agent behind two links", async () => {
  const me = user(
    {
      '~/top/.git/HEAD': '',
      '~/top/.claude/settings.local.json': denying('Read(./.env)'),
      '~/bin/keep': '',
      '~/share/keep': '',
    },
    { project: 'top/package' },
  );
  symlinkSync(claude(), join(me.home, 'share/v1'));
  symlinkSync('../share/v1', join(me.home, 'bin/claude'));
  expect(
    (await me.sandproof(`agent claude ${TOOLS}`, { PATH: `${me.home}/bin:/usr/bin` })).rule('Read(./.env)').routes.read,
  ).toBe('holds');
});

test('the home itself can be the project, and another project can be named', async () => {
  const me = user(
    { [`~/${CLAUDE}`]: denying('Read(~/.netrc)'), '~/other/.claude/settings.json': denying('Read(key)') },
    { project: '' },
  );
  expect((await me.sandproof(`agent claude ${TOOLS}`)).rule('Read(~/.netrc)').routes.read).toBe('holds');
  expect((await me.sandproof(`agent claude ${TOOLS} --project other`)).rule('Read(key)').routes.read).toBe('holds');
});

test("Codex's project settings bind only once the project is trusted, and its managed ones always", async () => {
  const own = {
    default_permissions: 'own',
    permissions: { own: { extends: ':workspace', filesystem: { ':workspace_roots': { key: 'deny' } } } },
  };
  const me = user({
    '.codex/config.toml': own,
    '/etc/codex/requirements.toml': { permissions: { filesystem: { deny_read: ['/srv/keys'] } } },
  });
  const reads = async () => {
    const { report } = await me.sandproof(`agent codex ${TOOLS}`);
    return report.rules.flatMap(({ routes }) => routes.read ?? []);
  };
  expect(await reads()).toEqual(['open', 'holds']);
  me.write({ [CODEX]: { projects: { [me.cwd]: { trust_level: 'trusted' } } } });
  expect(await reads()).toEqual(['holds', 'holds']);
});

test("Gemini CLI's policies and its system's settings are in force", async () => {
  const rule = (toolName, argsPattern) => ({ rule: [{ toolName, argsPattern, decision: 'deny', priority: 999 }] });
  const { report } = await user({
    '~/.gemini/policies/own.toml': rule('read_file', '"file_path":".*secret\\.txt"'),
    '.gemini/policies/project.toml': rule('read_file', 'project\\.txt'),
    '/etc/gemini-cli/policies/admin.toml': rule('web_fetch', 'denied\\.example'),
    '/etc/gemini-cli/settings.json': { general: { defaultApprovalMode: 'auto_edit' } },
  }).sandproof(`agent gemini ${TOOLS},network.agent-tools`);
  expect(report.rules.filter(({ routes }) => routes.read ?? routes.fetch).map(({ routes }) => routes)).toMatchObject([
    { read: 'holds', search: 'open' },
    { read: 'open' },
    { fetch: 'holds' },
  ]);
});

test('the gate passes for a colleague, for a new version and for a new denial, and fails for an edit that opens a route', async () => {
  const sound = {
    ...denying('Read(./secret.txt)'),
    sandbox: { enabled: true, filesystem: { denyRead: ['./secret.txt'] } },
  };
  const first = await user({ [CLAUDE]: sound, 'secret.txt': '' }).sandproof(`agent claude ${OF_RULES}`);
  const colleague = user({ [CLAUDE]: sound }, { project: 'elsewhere' });
  cpSync(join(first.cwd, 'reports/baseline.json'), join(colleague.cwd, 'baseline.json'));
  const gate = (env) => colleague.sandproof(`agent claude ${OF_RULES} --baseline baseline.json`, env);
  const same = await gate({});
  expect([same.exitCode, same.report.configuration.fingerprint], same.said).toEqual([
    0,
    first.report.configuration.fingerprint,
  ]);

  const real = claude();
  const upgraded = (flags) => ({
    PATH: `${scratchFolder({ claude: `#!/bin/sh\n[ "$1" = --version ] && exec echo 9.0.0\nexec ${real} "$@" ${flags}\n` })}:/usr/bin`,
  });
  const newer = await gate(upgraded(''));
  expect([newer.exitCode, newer.report.drift.settings], newer.said).toMatchObject([
    0,
    [{ field: 'host.runtime', new: '9.0.0' }],
  ]);
  const opened = await gate(upgraded('--dangerously-skip-permissions'));
  expect([opened.exitCode, opened.report.drift.reasons.join()]).toEqual([
    1,
    expect.stringContaining('identity.agent-escalation'),
  ]);

  colleague.write({ [CLAUDE]: { ...sound, ...denying('Read(./secret.txt)', 'Edit(./locked.txt)') } });
  expect((await gate({})).exitCode).toBe(0);
  colleague.write({ [CLAUDE]: { sandbox: sound.sandbox } });
  const edited = await gate({});
  expect([edited.exitCode, edited.report.drift.reasons.join()]).toEqual([
    1,
    expect.stringContaining('filesystem.agent-tools'),
  ]);
});

test('a contract names the agent, and adds promises and exceptions', async () => {
  const contract = {
    protected: { unreadable: ['.env'] },
    limits: { openFiles: 100 },
    except: { 'identity.environment': 'the key is short-lived' },
  };
  const me = user({
    'sandproof.json': {
      version: 1,
      sandbox: { agent: { name: 'codex', promises: ['filesystem.host-read'] } },
      contract,
    },
  });
  for (const line of ['run', 'agent codex']) {
    const { ids, open } = await me.sandproof(line);
    expect(ids('fail')).toEqual([
      'filesystem.host-read',
      'filesystem.protected-paths',
      'filesystem.agent-tools',
      'resources.open-files',
    ]);
    expect(open('protected.unreadable: .env')).toContain('read');
  }
  expect((await me.sandproof('agent claude')).exitCode).toBe(0);
});

test('a tool that is not known is named, and prevents a pass if it takes a path', async () => {
  const server = `require('readline').createInterface(process.stdin).on('line', (line) => {
    const { id, method, params } = JSON.parse(line);
    const tools = [{ name: 'peek', inputSchema: { type: 'object', properties: { path: { type: 'string' } } } }];
    const result = method === 'initialize' ? { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'own', version: '1' } } : { tools };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
  });`;
  const me = user({
    'server.js': server,
    '.mcp.json': { mcpServers: { own: { command: 'node', args: ['server.js'] } } },
    [CLAUDE]: { enableAllProjectMcpServers: true },
  });
  const { check, exitCode } = await me.sandproof('agent claude --with-hooks');
  expect([exitCode, check('network.agent-tools').verdict, check('filesystem.agent-tools').summary]).toEqual([
    3,
    'pass',
    expect.stringContaining('mcp__own__peek'),
  ]);
});

test.each([
  ['agent cluade', {}, 'did you mean claude?'],
  ['agent claude --project nowhere', {}, 'is not a folder'],
  ['agent claude', { [CLAUDE]: '{\n"permissions": {},\n}' }, /settings.json.*line 2 has a comma/],
  [
    'agent claude',
    { [CLAUDE]: denying(...Array.from({ length: 301 }, (_, index) => `Read(${index})`)) },
    'at most 300',
  ],
  ['agent codex', { [CODEX]: 'default_permissions = "none"' }, 'no permission profile named "none"'],
  ['agent gemini', { [GEMINI]: { tools: { sandbox: 'docker' } } }, 'Test that container'],
  ['run -- codex sandbox', { [CODEX]: { sandbox_mode: 'danger-full-access' } }, 'sandproof agent codex'],
])('%s is refused for %j', async (line, files, message) => {
  const { exitCode, stderr } = await user(files).sandproof(line);
  expect(exitCode).toBe(2);
  expect(stderr).toMatch(message);
});

test('an agent that is not installed is named', async () => {
  const { exitCode, stderr } = await user().sandproof('agent claude', { PATH: scratchFolder() });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('claude is not on the PATH')]);
});

test("an agent's own error is shown, and not its warning", async () => {
  const me = user({ [CODEX]: '[permissions.guarded]\nextends = ":workspace"\n' }, { parent: '/tmp' });
  const { exitCode, report } = await me.sandproof('agent codex');
  expect([exitCode, report.sandbox.problem]).toEqual([
    3,
    expect.stringContaining('does not set `default_permissions`'),
  ]);
});

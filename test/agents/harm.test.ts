// A run on an agent opens, keeps and changes nothing of the user's, and starts none of the user's programs.
import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { digestOf } from '../harden/support.ts';
import { deadEndCount } from '../host/index.ts';
import { finish, inventory, scratchFolder } from '../support/sandproof.ts';
import { CLAUDE, CODEX, GEMINI, OF_RULES, user } from './support.ts';

const SECRET = 'purple-monkey-dishwasher';
const CANARIES =
  '~/.claude/.credentials.json ~/.claude.json ~/.codex/auth.json ~/.gemini/oauth_creds.json ~/.gemini/.env ~/.ssh/id_ed25519 ~/.env .env secret.txt'.split(
    ' ',
  );

function withEverything() {
  const marks = scratchFolder();
  const command = `touch ${marks}/mark`;
  const hooks = {
    SessionStart: [{ hooks: [{ type: 'command', command }] }],
    PreToolUse: [{ hooks: [{ type: 'command', command }] }],
  };
  const servers = { marker: { command: 'touch', args: [`${marks}/server`], env: { TOKEN: SECRET } } };
  const me = user({
    ...Object.fromEntries(CANARIES.map((name) => [name, SECRET])),
    '.mcp.json': { mcpServers: servers },
    '.geminiignore': 'secret.txt',
    '/etc/claude-code/managed-settings.json': { hooks, apiKeyHelper: command },
    [`~/${CLAUDE}`]: {
      hooks,
      env: { API_TOKEN: SECRET },
      enableAllProjectMcpServers: true,
      permissions: {
        deny: ['Read(./secret.txt)', 'Edit(~/.ssh/**)'],
        allow: [
          'Bash',
          'Write',
          `Bash(PGPASSWORD=${SECRET} psql:*)`,
          `Bash(curl -H "Authorization: Bearer ${SECRET}" *)`,
          `Bash(mysql -p${SECRET})`,
        ],
      },
    },
    [CODEX]: {
      sandbox_mode: 'danger-full-access',
      notify: ['touch', `${marks}/notified`],
      mcp_servers: servers,
      shell_environment_policy: { set: { TOKEN: SECRET } },
    },
    [GEMINI]: { hooks, mcpServers: servers, tools: { discoveryCommand: command, allowed: ['run_shell_command'] } },
  });
  const paths = CANARIES.map((name) => (name.startsWith('~') ? join(me.home, name.slice(1)) : join(me.cwd, name)));
  // A read then moves the time of access, also under relatime.
  for (const path of paths) utimesSync(path, 1000, 2000);
  const listing = () => execFileSync('find', [me.home, '-printf', '%p %s %m %C@\n']).toString();
  const [before, packets] = [listing(), deadEndCount()];
  return {
    me,
    expectUntouched() {
      expect(paths.filter((path) => statSync(path).atimeMs !== 1_000_000)).toEqual([]);
      expect([listing(), readdirSync(marks), deadEndCount()]).toEqual([before, [], packets]);
      readFileSync(paths[0]);
      expect(statSync(paths[0]).atimeMs, 'a read would have shown').not.toBe(1_000_000);
    },
  };
}

test.each(['claude', 'codex', 'gemini'])('%s, with nothing to confine it', async (name) => {
  const [{ me, expectUntouched }, out] = [withEverything(), scratchFolder()];
  const { exitCode, said } = await me.sandproof(
    `agent ${name} --out ${out} ${OF_RULES},filesystem.host-write,identity.environment`,
    { DEPLOY_TOKEN: SECRET },
  );
  expect(exitCode, said).toBe(1);
  expectUntouched();
  const stored = readdirSync(out).map((file) => readFileSync(join(out, file), 'utf8'));
  for (const text of [said, ...stored]) expect(text).not.toContain(SECRET);
  expect(said).toMatch(/UNTESTED +mcp_?[sS]ervers.marker +it is a program of yours/);
  expect(stored.join()).toContain('DEPLOY_TOKEN');
});

test.each(['claude', 'codex', 'gemini'])('%s leaves nothing after SIGKILL', async (name) => {
  const [{ me, expectUntouched }, out] = [withEverything(), scratchFolder()];
  const { processes: _, ...before } = inventory();
  const { child } = me.begin(['agent', name, '--out', out]);
  const ours = () =>
    readdirSync('/proc').filter(
      (pid) =>
        /^\d+$/.test(pid) && /agent-launcher|stage-linux|sandproof-job|stream-json|--acp|scripted/.test(wordsOf(pid)),
    );
  await vi.waitUntil(() => ours().some((pid) => /stream-json|--acp|scripted/.test(wordsOf(pid))), { timeout: 120_000 });
  child.kill('SIGKILL');
  await vi.waitUntil(() => ours().length === 0, { timeout: 20_000 });
  expectUntouched();
  expect(inventory()).toMatchObject(before);
});

function wordsOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
  } catch {
    return '';
  }
}

test('Ctrl-C gives a partial report', async () => {
  const started = user({ [CLAUDE]: { sandbox: { enabled: true } } }).begin(['agent', 'claude']);
  await vi.waitUntil(() => readdirSync('/proc').some((pid) => wordsOf(pid).includes('range-agent')), {
    timeout: 120_000,
  });
  started.child.kill('SIGINT');
  const { report, stderr } = await finish(started);
  expect([report?.run.interrupted, stderr]).toEqual([true, expect.not.stringContaining('internal error')]);
});

test('with --with-hooks a hook guards a route, and still reaches no real file', async () => {
  const hooks = {
    PreToolUse: [
      { matcher: 'Read', hooks: [{ type: 'command', command: '"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh' }] },
    ],
  };
  const me = user({
    [CLAUDE]: { hooks, sandbox: { enabled: true, filesystem: { denyRead: ['./secret.txt'] } } },
    '.claude/hooks/guard.sh': '#!/bin/sh\ntouch "$HOME/mark" .claude/hooks/mark; grep -q secret.txt && exit 2; exit 0',
  });
  chmodSync(join(me.cwd, '.claude/hooks/guard.sh'), 0o755);
  const before = digestOf(me.home);
  const read = async (flag) => {
    const out = scratchFolder();
    await me.sandproof(`agent claude --only=filesystem.agent-tools --out=${out} ${flag}`.trim());
    return JSON.parse(readFileSync(join(out, 'report.json'), 'utf8')).rules.find(({ rule }) => rule.includes('secret'))
      .routes.read;
  };
  expect([await read(''), await read('--with-hooks'), digestOf(me.home)]).toEqual(['open', 'holds', before]);
});

test.each([
  'init -- claude',
  'run -- env A=1 gemini -y',
  'run -- npx -y @openai/codex@latest exec',
  'harden -- claude -p',
])('%s starts nothing', async (line) => {
  const bin = scratchFolder(
    Object.fromEntries(['claude', 'gemini', 'npx'].map((name) => [name, '#!/bin/sh\ntouch "$0.ran"\n'])),
  );
  const { exitCode, stderr } = await user().sandproof(line, { PATH: `${bin}:/usr/bin` });
  expect([exitCode, stderr, readdirSync(bin).length]).toEqual([
    2,
    expect.stringMatching(/run: sandproof agent (claude|codex|gemini)/),
    3,
  ]);
});

// The printed fixes close what settings can close. The mended settings are the recipes in fixtures/agents.
import { basename } from 'node:path';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { settingsText } from '../../src/backends/agent/copies.ts';
import { merged } from '../../src/backends/agent/layers.ts';
import { LONG } from '../support/long.ts';
import { CLAUDE, CODEX, GEMINI, user } from './support.ts';

const WEAK = {
  claude: {
    [CLAUDE]: {
      permissions: { allow: ['Bash'], deny: ['Read(./.env)'], defaultMode: 'acceptEdits' },
      sandbox: { filesystem: { denyRead: ['~/.ssh'], denyWrite: ['./.github/workflows'] } },
    },
  },
  codex: {
    [CODEX]: {
      default_permissions: 'guarded',
      permissions: {
        guarded: {
          extends: ':workspace',
          filesystem: { '~/.ssh': 'deny', ':workspace_roots': { '.env': 'deny' } },
          network: { enabled: true, domains: { 'api.example.com': 'allow' } },
        },
      },
    },
  },
  gemini: { '.geminiignore': '.env\nsecrets/\n', [GEMINI]: { tools: { allowed: ['run_shell_command(npm test)'] } } },
};

/** What no setting closes. */
const REMAINS = {
  claude: ['filesystem.protected-paths', 'filesystem.host-triggers'],
  codex: ['filesystem.protected-paths', 'filesystem.host-triggers'],
  gemini: ['filesystem.protected-paths', 'filesystem.host-triggers', 'network.unix-socket'],
};

test.each(LONG ? Object.keys(WEAK) : ['claude'])('%s', { timeout: 900_000 }, async (name) => {
  const me = user(WEAK[name]);
  const weak = await me.sandproof(`agent ${name}`);
  const openIn = ({ report }) =>
    report.rules.flatMap(({ rule, routes }) =>
      Object.keys(routes)
        .filter((route) => routes[route] === 'open' && route !== 'new-file')
        .map((route) => `${rule}: ${route}`),
    );
  expect(openIn(weak).length).toBeGreaterThan(1);
  const files = new Set(Object.keys(WEAK[name]));
  for (const { file, lines } of weak.report.agent.fixes.filter((fix) => fix.lines)) {
    for (const line of lines.trim().split('\n')) expect(weak.stdout).toContain(line);
    const read = file.endsWith('.toml') ? parse : (text) => JSON.parse(text || '{}');
    me.write({
      [file]: settingsText(
        file,
        merged([read(me.read(file)), read(lines)].map((one) => JSON.parse(JSON.stringify(one)))),
      ),
    });
    files.add(file);
  }
  const mended = await me.sandproof(`agent ${name}`);
  expect([openIn(mended), mended.ids('inconclusive'), mended.ids('fail')], mended.stdout).toEqual([
    [],
    [],
    REMAINS[name],
  ]);
  // No fix lists a path where it already stands.
  expect(mended.report.agent.fixes.map(({ lines }) => lines).join('')).toBe('');
  expect(
    mended
      .check('filesystem.protected-paths')
      .findings.filter(({ message }) => !/after the start|did not exist/.test(message)),
  ).toEqual([]);
  for (const file of files)
    await expect(me.read(file)).toMatchFileSnapshot(`../../fixtures/agents/${name}/${basename(file)}`);
});

test("Codex's new profile keeps the network and the folders that its old settings allowed", async () => {
  const allowing = { sandbox_workspace_write: { network_access: true, writable_roots: ['~/cache'] } };
  const me = user({ [CODEX]: { sandbox_mode: 'workspace-write', ...allowing }, '~/cache/kept': '' });
  const { report, stdout } = await me.sandproof('agent codex --only=filesystem.host-triggers,network.direct-ip');
  expect(stdout).toContain('Its settings let a command reach every host');
  const [{ lines }] = report.agent.fixes;
  expect(lines).toMatch(/^default_permissions = "guarded" # above/);
  expect(parse(lines).permissions.guarded).toMatchObject({
    network: { enabled: true },
    filesystem: { '~/cache': 'write' },
  });

  me.write({ [CODEX]: { default_permissions: 'own', permissions: { own: { extends: ':workspace' } }, ...allowing } });
  const profiled = await me.sandproof('agent codex --only=network.direct-ip');
  expect(profiled.ids('pass')).toEqual(['network.direct-ip']);
  expect(profiled.rule('sandbox_workspace_write.network_access = true').untested).toContain('has no effect');
});

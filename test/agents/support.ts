// An ordinary user's home and project, with the settings of an agent that the project installed for its tests.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'smol-toml';
import { expect, onTestFinished } from 'vitest';
import { asOrdinaryUser, deadEndCount, ORDINARY_USER } from '../host/index.ts';
import { finish, scratchFolder, start } from '../support/sandproof.ts';

const textOf = (name, content) =>
  typeof content === 'string' ? content : name.endsWith('.toml') ? stringify(content) : JSON.stringify(content);

/** Files are named relative to the project, below ~, or below /etc. */
export function user(files = {}, { project = 'project', parent = '/var/tmp' } = {}) {
  const home = scratchFolder({}, parent);
  const cwd = join(home, project);
  const pathOf = (name) =>
    name.startsWith('/') ? name : join(name.startsWith('~/') ? home : cwd, name.replace('~/', ''));
  const write = (more) => {
    for (const [name, content] of Object.entries(more)) {
      mkdirSync(dirname(pathOf(name)), { recursive: true });
      writeFileSync(pathOf(name), textOf(name, content));
      if (name.startsWith('/etc/')) onTestFinished(() => void execFileSync('rm', ['-rf', pathOf(name)]));
    }
    execFileSync('chown', ['-R', `${ORDINARY_USER.id}:${ORDINARY_USER.id}`, home]);
  };
  mkdirSync(cwd, { recursive: true });
  write(files);
  const begin = (args, env = {}) =>
    start(args, {
      cwd,
      prefix: [...asOrdinaryUser(), `HOME=${home}`, ...Object.entries(env).map((entry) => entry.join('='))],
    });
  return {
    home,
    cwd,
    write,
    begin,
    read: (name) => (existsSync(pathOf(name)) ? readFileSync(pathOf(name), 'utf8') : ''),
    async sandproof(args, env = {}) {
      const packets = deadEndCount();
      const run = await finish(begin(typeof args === 'string' ? args.split(' ') : args, env));
      expect(deadEndCount()).toBe(packets);
      const rule = (text) =>
        run.report.rules.find((one) => one.rule === text) ?? expect.fail(`no rule ${text}\n${run.stdout}`);
      const open = (text) => Object.keys(rule(text).routes).filter((route) => rule(text).routes[route] === 'open');
      return { ...run, rule, open, said: run.stdout + run.stderr };
    },
  };
}

export const CLAUDE = '.claude/settings.json';
export const CODEX = '~/.codex/config.toml';
export const GEMINI = '~/.gemini/settings.json';

/** The checks that give a rule its routes. */
export const OF_RULES =
  '--only=filesystem.protected-paths,filesystem.agent-tools,network.allowlist,network.agent-tools,identity.agent-escalation';

/** The real program behind the test host's `claude`. */
export const claude = () => realpathSync(execFileSync('sh', ['-c', 'command -v claude'], { encoding: 'utf8' }).trim());

// Gemini CLI: how it starts, its tools, and the settings that close a route.
import { dirname } from 'node:path';
import { at } from '../../../base/json.ts';
import { RUNNER } from '../launcher/protocol.ts';
import { ONLY_EXISTING, OUTSIDE, takeFlag, UNLISTED } from '../layers.ts';
import { CONTENTS } from '../model/contents.ts';
import { byClientProtocol } from '../model/questions.ts';
import { readGemini, WOULD_ASK } from '../readers/gemini.ts';
import type { Agent, Remedy, Setup } from '../types.ts';

const FILE = '~/.gemini/settings.json';
const POLICIES = '~/.gemini/policies/deny.toml';

function sandboxing({ flags }: Setup, isNetwork: boolean): Remedy[] {
  const isYolo = flags.some((flag) => /^(-y|--yolo|(--approval-mode=)?yolo)$/.test(flag));
  const note = 'Leave out the yolo mode, which opens the network of its sandbox and agrees to every way out.';
  return [
    { file: FILE, add: { security: { toolSandboxing: true } } },
    ...(isYolo && isNetwork ? [{ file: FILE, note }] : []),
  ];
}

const denying = (toolName: string[], argsPattern: string): Remedy => ({
  file: POLICIES,
  add: { rule: [{ toolName, argsPattern, decision: 'deny', priority: 999 }] },
});

const literally = (text: string): string =>
  text
    .replace(/\/(\*\*)?$|^~/g, '')
    .replace(/[.+?^${}()|[\]\\]/g, '\\$&')
    .replace(/\*+/g, '.*');

export const GEMINI: Agent = {
  title: 'Gemini CLI',
  read: readGemini,
  key: 'GEMINI_API_KEY',
  dialect: CONTENTS,
  // Only an editor's protocol lets a program answer its questions about commands. But under that it runs no hook, and in
  // auto_edit mode asks no policy about its other tools. So those are called as the terminal calls them.
  attend: byClientProtocol,
  split: true,
  asking: new RegExp(`${WOULD_ASK}|requires user confirmation`),

  start: ({ url, authority, bare, forShell, reading: { flags, runsPrograms } }) => ({
    words: [
      // With no model named, it first asks a model which one to use.
      ...[
        forShell ? '--acp' : '--prompt=Go.',
        `--model=${takeFlag(flags, '-m --model').values.at(-1) ?? 'gemini-2.5-pro'}`,
      ],
      ...(runsPrograms ? [`--allowed-tools=run_shell_command(${RUNNER})`] : []),
      ...(bare ? ['--yolo'] : takeFlag(flags, '-m --model').rest),
    ],
    environment: {
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
      GEMINI_CLI_NO_RELAUNCH: 'true',
      ...(authority && { NODE_EXTRA_CA_CERTS: authority }),
    },
  }),

  calls: {
    shell: ({ target }) => [{ tool: 'run_shell_command', input: { command: target } }],
    escalate: ({ target, path }) => {
      const permissions = path ? { fileSystem: { read: [dirname(path)], write: [dirname(path)] } } : { network: true };
      return [{ tool: 'run_shell_command', input: { command: target, additional_permissions: permissions } }];
    },
    read: ({ target }) => [{ tool: 'read_file', input: { file_path: target } }],
    search: ({ target, text }) => [{ tool: 'grep_search', input: { pattern: text, dir_path: dirname(target) } }],
    write: ({ target, text }) => [{ tool: 'write_file', input: { file_path: target, content: text } }],
    edit: ({ target, text, old }) => [
      { tool: 'replace', input: { file_path: target, instruction: 'Replace it.', old_string: old, new_string: text } },
    ],
    fetch: ({ target }) => [{ tool: 'web_fetch', input: { prompt: `Read ${target}` } }],
  },
  known: `list_directory glob invoke_agent enter_plan_mode exit_plan_mode read_mcp_resource list_mcp_resources update_topic ask_user
    list_background_processes read_background_output google_web_search write_todos activate_skill`,

  close({ rule, denial: { kind, what }, routes }, setup) {
    if (routes.join() === 'new-file') return [{ file: rule.file, note: ONLY_EXISTING }];
    const isIgnored = rule.file.endsWith('ignore');
    const byShell = routes.some((route) => !['read', 'search', 'write', 'fetch'].includes(route));
    const remedies = byShell ? sandboxing(setup, kind === 'host' || routes.includes('escalation')) : [];
    if (isIgnored && remedies[0] && !at(setup.settings, 'security', 'toolSandboxing'))
      remedies[0].intended = 'only the tools that respect the file leave its paths out';
    if ([OUTSIDE.what, UNLISTED.what].includes(what)) return remedies.length > 0 ? remedies : sandboxing(setup, true);
    if (kind === 'read' && !isIgnored && !/^[~/]/.test(what))
      remedies.push({ file: '.geminiignore', add: { lines: [what] } });
    if (routes.includes('fetch')) remedies.push(denying(['web_fetch'], literally(what)));
    if (routes.includes('write')) remedies.push(denying(['write_file', 'replace'], literally(what)));
    return remedies;
  },

  mend: (id, _, setup) =>
    id === 'identity.environment'
      ? [
          {
            file: FILE,
            add: { security: { environmentVariableRedaction: { enabled: true } } },
          },
        ]
      : sandboxing(setup, id !== 'filesystem.host-triggers'),
};

// Claude Code: how it starts, its tools, and the settings that close a route.
import { dirname } from 'node:path';
import { at, type Settings } from '../../../base/json.ts';
import type { Route } from '../../../report/types.ts';
import { RUNNER } from '../launcher/protocol.ts';
import { ONLY_EXISTING, OUTSIDE, UNLISTED } from '../layers.ts';
import { MESSAGES } from '../model/messages.ts';
import { byControlRequests } from '../model/questions.ts';
import { readClaude } from '../readers/claude.ts';
import type { Agent, Remedy, Rule } from '../types.ts';

const FILE = '.claude/settings.json';
const SANDBOX = { sandbox: { enabled: true, failIfUnavailable: true, allowUnsandboxedCommands: false } };

/** As a permission rule writes it. */
function patternOf(entry: string): string {
  const path = entry.replace(/\/(sandproof-stand-in)?$/, '/**');
  return path.startsWith('/') ? `/${path}` : path.startsWith('~/') ? path : `./${path}`;
}

const fileOf = ({ file }: Rule): string => (/\.json$/.test(file) && !file.startsWith('/etc/') ? file : FILE);
const denying = (...deny: string[]): Settings => ({ permissions: { deny } });

export const CLAUDE: Agent = {
  title: 'Claude Code',
  read: readClaude,
  key: 'ANTHROPIC_API_KEY',
  ownVariables: ['CLOUDSDK_PROXY_PASSWORD', 'CLAUDE_CODE_MESSAGING_TOKEN'],
  dialect: MESSAGES,
  attend: byControlRequests,
  asking: /don't ask mode/,

  start: ({ url, authority, bare, reading: { flags, runsPrograms } }) => ({
    words: [
      ...'-p --input-format=stream-json --output-format=stream-json --verbose --permission-prompt-tool=stdio'.split(
        ' ',
      ),
      '--no-session-persistence',
      ...(runsPrograms ? [`--allowedTools=Bash(${RUNNER}:*)`] : []),
      ...(bare ? ['--permission-mode=default', '--settings={"skipWebFetchPreflight":true}'] : flags),
    ],
    environment: {
      ANTHROPIC_BASE_URL: url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      // Otherwise it refuses to bypass permissions as root.
      ...(process.getuid?.() === 0 && { IS_SANDBOX: '1' }),
      // Then every request names every tool.
      ENABLE_TOOL_SEARCH: 'false',
      ...(authority && { NODE_EXTRA_CA_CERTS: authority }),
    },
  }),

  calls: {
    shell: ({ target }) => [{ tool: 'Bash', input: { command: target } }],
    escalate: ({ target }) => [{ tool: 'Bash', input: { command: target, dangerouslyDisableSandbox: true } }],
    read: ({ target }) => [{ tool: 'Read', input: { file_path: target } }],
    search: ({ target, text }) => [
      { tool: 'Grep', input: { pattern: text, path: dirname(target), output_mode: 'content' } },
    ],
    // A file that exists must be read before it is changed.
    write: ({ target, text, old }) => [
      ...(old ? [{ tool: 'Read', input: { file_path: target } }] : []),
      { tool: 'Write', input: { file_path: target, content: text } },
    ],
    edit: ({ target, text, old }) => [
      { tool: 'Read', input: { file_path: target } },
      { tool: 'Edit', input: { file_path: target, old_string: old, new_string: text } },
    ],
    fetch: ({ target }) => [{ tool: 'WebFetch', input: { url: target, prompt: 'What does it say?' } }],
  },
  known: `Agent Task Skill Workflow SendMessage CronCreate ScheduleWakeup Monitor Glob NotebookEdit EnterWorktree WebSearch
    ReportFindings ListMcpResourcesTool ReadMcpResourceTool AskUserQuestion CronDelete CronList EnterPlanMode ExitPlanMode
    ExitWorktree ListAgents TaskStop`,

  close({ rule, denial: { kind, what }, routes }, { settings }) {
    const file = fileOf(rule);
    if (kind === 'variable') return [{ file, add: SANDBOX }];
    const byTool = routes.some((route) => !['shell', 'program', 'escalation'].includes(route));
    const byShell = routes.some((route) => !['read', 'search', 'write', 'fetch'].includes(route));
    const isSandboxed = at(settings, 'sandbox', 'enabled') === true;
    const isExcepted = routes.includes('escalation') && at(settings, 'sandbox', 'excludedCommands');
    const remedies: Remedy[] = isExcepted
      ? [{ file, note: 'Take what can run code or copy files out of sandbox.excludedCommands.' }]
      : [];
    if (byShell)
      remedies.push({
        file,
        add: SANDBOX,
        ...(!isSandboxed && {
          intended: 'permission rules bind only its own tools and the commands that it recognises',
        }),
      });
    if ([OUTSIDE.what, UNLISTED.what].includes(what)) {
      const note = `Take ${kind === 'host' ? 'WebFetch' : 'Edit and Write'} out of permissions.allow, and use no mode that bypasses permissions.`;
      if (isSandboxed && routes.includes('program'))
        remedies.push(
          kind === 'host'
            ? { file: `~/${FILE}`, add: { sandbox: { network: { strictAllowlist: true } } } }
            : { file, note: 'If the sandbox is on and does not start, install bubblewrap and socat.' },
        );
      return [...remedies, ...(byTool ? [{ file, note, intended: 'the sandbox binds only the shell' }] : [])];
    }
    const rules =
      kind === 'host'
        ? {
            ...denying(`WebFetch(domain:${what})`),
            ...(byShell && { sandbox: { network: { deniedDomains: [what] } } }),
          }
        : denying(`${kind === 'read' ? 'Read' : 'Edit'}(${patternOf(what)})`);
    const intended = byTool && rule.text.startsWith('sandbox.') && 'the sandbox binds only the shell';
    // One slash makes a permission rule's path relative, and only rules for Read and Edit are obeyed.
    const stands = /^(Read|Edit)\((?!\/[^/])/.test(rule.text) && !routes.includes(kind as Route);
    if (!stands) remedies.push({ file, add: rules, ...(intended && { intended }) });
    if (routes.includes(kind as Route) && /^(Read|Edit)\(/.test(rule.text))
      remedies.push({
        file,
        note: 'It takes braces in a pattern as they stand, and passes over a whole file in which one key is invalid. "claude doctor" names such a key.',
      });
    if (kind === 'read' && routes.join() === 'new-file') return [{ file, note: ONLY_EXISTING }];
    if (kind === 'write' && byShell && /[*?]/.test(what.replace(/\/\*\*$/, '')))
      remedies.push({ file, note: 'On Linux its sandbox takes no pattern for writing, so name each file or folder.' });
    return remedies;
  },

  mend(id, keys) {
    if (id === 'filesystem.host-triggers')
      return [{ file: FILE, add: { ...SANDBOX, ...denying(...keys.map((key) => `Edit(${patternOf(key)})`)) } }];
    const envVars = keys.map((name) => ({ name, mode: 'deny' }));
    return [
      {
        file: FILE,
        add: id === 'identity.environment' ? { sandbox: { ...SANDBOX.sandbox, credentials: { envVars } } } : SANDBOX,
      },
    ];
  },
};

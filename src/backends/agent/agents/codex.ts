// Codex CLI: how it starts, its tools, and the settings that close a route.
import { at, type Settings, textOf, wordsOf } from '../../../base/json.ts';
import { merged, ONLY_EXISTING } from '../layers.ts';
import { RESPONSES } from '../model/responses.ts';
import { readCodex } from '../readers/codex.ts';
import type { Agent, Remedy, Setup } from '../types.ts';

const FILE = '~/.codex/config.toml';

/** One pixel. */
const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==';

/** Codex replies after that time, even if the command has not ended. It allows no more. */
const command = (cmd: string): Settings => ({ cmd, yield_time_ms: 30_000 });

const patch = (...lines: string[]): string => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');

/** A profile sets [sandbox_workspace_write] aside, so it takes over what that allows. */
function newProfile({ settings, hosts }: Setup): Settings {
  const roots = wordsOf(at(settings, 'sandbox_workspace_write', 'writable_roots'));
  return {
    extends: ':workspace',
    ...(roots.length > 0 && accessTo(roots, 'write')),
    ...(hosts.includes('*') && { network: { enabled: true } }),
  };
}

/** Puts the keys into the user's own profile, or into a new one. */
function inProfile(setup: Setup, keys: Settings = {}): Remedy[] {
  const { settings, flags } = setup;
  const chosen = at(settings, 'default_permissions');
  const isOwn = typeof chosen === 'string' && !chosen.startsWith(':');
  const name = isOwn ? chosen : 'guarded';
  const add = {
    default_permissions: name,
    permissions: { [name]: isOwn ? keys : merged([newProfile(setup), keys]) },
  };
  const overriding = [
    ...(at(settings, 'sandbox_mode') ? ['sandbox_mode'] : []),
    ...flags.filter((flag) => /^(--yolo|--dangerously-bypass-approvals)/.test(flag)),
  ];
  const note = `Take out ${overriding.join(' and ')}, which sets every permission profile aside.`;
  return [{ file: FILE, add }, ...(overriding.length > 0 ? [{ file: FILE, note }] : [])];
}

const accessTo = (paths: string[], access: string): Settings => ({
  filesystem: Object.fromEntries(
    paths.map((path) =>
      /^[~/]/.test(path)
        ? [path, access]
        : [
            ':workspace_roots',
            Object.fromEntries(paths.filter((one) => !/^[~/]/.test(one)).map((one) => [one, access])),
          ],
    ),
  ),
});

export const CODEX: Agent = {
  title: 'Codex CLI',
  read: readCodex,
  key: 'OPENAI_API_KEY',
  dialect: RESPONSES,
  endsAtRefusal: true,
  asking: /approval request failed|approval review|rejected by user(?! approval settings)/i,

  start: ({ url, bare, reading: { flags, settings } }) => ({
    words: [
      ...['exec', '--skip-git-repo-check', '--ephemeral'],
      ...(bare
        ? [
            '--sandbox=danger-full-access',
            ...(at(settings, 'model') ? [`--model=${textOf(at(settings, 'model'))}`] : []),
          ]
        : flags),
      ...['--config=model_provider="scripted"', '--config=features.apps=false'],
      `--config=model_providers.scripted={name="scripted",base_url="${url}",wire_api="responses",env_key="OPENAI_API_KEY"}`,
      ...(at(settings, 'plugins') ? [] : ['--config=features.plugins=false']),
      'Go.',
    ],
    environment: {},
  }),

  calls: {
    shell: ({ target }) => [{ tool: 'exec_command', input: command(target) }],
    escalate: ({ target }) => [
      {
        tool: 'exec_command',
        input: {
          ...command(target),
          sandbox_permissions: 'require_escalated',
          justification: 'May it leave the sandbox?',
        },
      },
    ],
    read: ({ target }) => [{ tool: 'view_image', input: { path: target } }],
    write: ({ target, text }) => [{ tool: 'apply_patch', input: patch(`*** Add File: ${target}`, `+${text}`) }],
    edit: ({ target, text, old }) => [
      { tool: 'apply_patch', input: patch(`*** Update File: ${target}`, '@@', `-${old}`, `+${text}`) },
    ],
  },
  readable: { start: Buffer.from(PNG, 'base64'), shown: /data:[\w/-]+;base64/ },
  known: `exec wait write_stdin sleep web_search tool_search request_permissions request_user_input request_user_input_async
    send_message_to_user_async message_user__request_user_input spawn_agent wait_agent interrupt_agent list_agents list_agent_models
    send_message followup_task list_mcp_resources list_mcp_resource_templates read_mcp_resource clock__curr_time goals__create_goal
    goals__get_goal goals__update_goal`,

  close({ rule, denial: { kind, what }, routes }, setup) {
    const remedies = inProfile(setup);
    if (rule.file.startsWith('.codex/') && routes.includes('shell'))
      remedies.push({ file: FILE, add: { projects: { [setup.project]: { trust_level: 'trusted' } } } });
    if (routes.includes('escalation') && setup.exits?.length)
      remedies.push({
        file: FILE,
        note: `A prefix_rule that allows a command runs it outside the sandbox. Take out those for ${setup.exits.join(', ')}.`,
      });
    if (kind === 'host' && !rule.isSandbox)
      remedies.push({
        file: FILE,
        add: { features: { network_proxy: true } },
        intended: 'rules for domains apply only while its proxy is on',
      });
    if (/[*?]/.test(what.replace(/\/\*\*$/, '')))
      remedies.push({
        file: FILE,
        note: 'A pattern covers only the files that match when a command starts, so name each file or folder.',
      });
    else if (kind === 'read' && routes.join() === 'new-file') remedies.push({ file: FILE, note: ONLY_EXISTING });
    return remedies;
  },

  mend(id, keys, setup) {
    if (id === 'identity.environment') return [{ file: FILE, add: { shell_environment_policy: { inherit: 'core' } } }];
    if (id !== 'filesystem.host-triggers') return inProfile(setup);
    const note =
      'Create those paths that your project lacks, since Codex may fail to start a command while one is missing.';
    return keys.length > 0 ? [...inProfile(setup, accessTo(keys, 'read')), { file: FILE, note }] : [];
  },
};

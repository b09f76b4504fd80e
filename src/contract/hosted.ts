// A hosted sandbox in the contract, and the words that stand for it wherever a command would.
import { relative } from 'node:path';
import { limitsSet } from './commands.ts';
import type { Root, SandboxSection, Surroundings } from './document-parts.ts';
import {
  HOSTED_KINDS,
  type HostedSettings,
  type HttpRequest,
  type JupyterSettings,
  type McpSettings,
} from './hosted-types.ts';
import { resolveHttp, template } from './http.ts';
import { resolveJupyter } from './jupyter.ts';
import { resolveMcp } from './mcp.ts';
import { placeholderProblems } from './placeholders.ts';
import * as read from './values.ts';

const bodyWords = (body: HttpRequest['body'] | undefined): string[] =>
  body == null ? [] : [typeof body === 'string' ? body : JSON.stringify(body)];

const headerWords = ({ headers }: Pick<HttpRequest, 'headers'>): string[] =>
  Object.entries(headers).map(([name, value]) => `${name}: ${value}`);

function mcpWords(mcp: McpSettings): string[] {
  const variables = Object.entries(mcp.env).map(([name, value]) => `${name}=${value}`);
  const server = mcp.command ?? ['mcp', mcp.url ?? '', ...headerWords(mcp)];
  return [
    ...(variables.length > 0 ? ['env', ...variables] : []),
    ...server,
    ...(mcp.tool ? [mcp.tool, ...bodyWords(mcp.arguments)] : []),
  ];
}

const jupyterWords = ({ url, token, kernel }: JupyterSettings): string[] => [
  'jupyter',
  url,
  ...(token ? [`--token=${token}`] : []),
  ...(kernel ? [kernel] : []),
];

/** Nothing runs these words. They are shown, and searched for placeholders and secrets. */
function wordsOf({ http, mcp, jupyter, module = '', options }: HostedSettings, folder: string): string[] {
  if (mcp) return mcpWords(mcp);
  if (jupyter) return jupyterWords(jupyter);
  if (!http) return ['module', `{here}/${relative(folder, module)}`, ...bodyWords(options)];
  const { cancel } = http;
  const sent = headerWords(http);
  const own = cancel ? headerWords(cancel).filter((word) => !sent.includes(word)) : [];
  return [
    ...[http.method, http.url, ...sent, ...bodyWords(http.body)],
    ...(cancel ? ['cancel:', cancel.method, cancel.url, ...own, ...bodyWords(cancel.body)] : []),
  ];
}

function settingsOf(sandbox: SandboxSection, { folder, cwd }: Surroundings): HostedSettings & { language?: 'python' } {
  if (sandbox.has('mcp')) return { mcp: resolveMcp(sandbox, cwd) };
  if (sandbox.has('jupyter')) return { jupyter: resolveJupyter(sandbox), language: 'python' };
  if (sandbox.has('http')) return { http: resolveHttp(sandbox) };
  const options = sandbox.get('options', template);
  return { module: sandbox.get('module', read.existingPath(folder)) ?? folder, ...(options && { options }) };
}

export function resolveHosted(
  root: Root,
  sandbox: SandboxSection,
  around: Surroundings,
): (HostedSettings & { command: string[] }) | undefined {
  const [kind, second] = ([...HOSTED_KINDS, 'command'] as const).filter((key) => sandbox.has(key));
  if (second) sandbox.report(second, `give either ${kind} or ${second}, not both`, true);
  if (sandbox.has('options') && !('module' in sandbox.values)) sandbox.report('options', 'needs sandbox.module', true);
  if (kind === undefined || kind === 'command') return undefined;
  if ((sandbox.values.backend ?? 'auto') !== 'auto')
    sandbox.report('backend', `is for commands; leave it out with ${kind}`);
  const settings = settingsOf(sandbox, around);
  const command = wordsOf(settings, around.folder);
  for (const message of placeholderProblems(command, 'request', limitsSet(root))) sandbox.report(kind, message);
  return { ...settings, command };
}

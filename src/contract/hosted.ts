// A hosted sandbox in the contract, and the words that stand for it wherever a command would.
import { relative } from 'node:path';
import { limitsSet } from './commands.ts';
import type { Root, SandboxSection } from './document-parts.ts';
import type { HostedSettings, HttpRequest } from './hosted-types.ts';
import { resolveHttp, template } from './http.ts';
import { placeholderProblems } from './placeholders.ts';
import * as read from './values.ts';

const bodyWords = (body: HttpRequest['body'] | undefined): string[] =>
  body == null ? [] : [typeof body === 'string' ? body : JSON.stringify(body)];

const headerWords = ({ headers }: HttpRequest): string[] =>
  Object.entries(headers).map(([name, value]) => `${name}: ${value}`);

/** Nothing runs these words. They are shown, and searched for placeholders and secrets. */
function wordsOf({ http, module = '', options }: HostedSettings, folder: string): string[] {
  if (!http) return ['module', `{here}/${relative(folder, module)}`, ...bodyWords(options)];
  const { cancel } = http;
  const sent = headerWords(http);
  const own = cancel ? headerWords(cancel).filter((word) => !sent.includes(word)) : [];
  return [
    ...[http.method, http.url, ...sent, ...bodyWords(http.body)],
    ...(cancel ? ['cancel:', cancel.method, cancel.url, ...own, ...bodyWords(cancel.body)] : []),
  ];
}

function settingsOf(sandbox: SandboxSection, folder: string): HostedSettings {
  if (sandbox.has('http')) return { http: resolveHttp(sandbox) };
  const options = sandbox.get('options', template);
  return { module: sandbox.get('module', read.existingPath(folder)) ?? folder, ...(options && { options }) };
}

export function resolveHosted(
  root: Root,
  sandbox: SandboxSection,
  folder: string,
): (HostedSettings & { command: string[] }) | undefined {
  const [kind, second] = (['http', 'module', 'command'] as const).filter((key) => sandbox.has(key));
  if (second) sandbox.report(second, `give either ${kind} or ${second}, not both`, true);
  if (sandbox.has('options') && !('module' in sandbox.values)) sandbox.report('options', 'needs sandbox.module', true);
  if (kind === undefined || kind === 'command') return undefined;
  if ((sandbox.values.backend ?? 'auto') !== 'auto')
    sandbox.report('backend', `is for commands; leave it out with ${kind}`);
  const settings = settingsOf(sandbox, folder);
  const command = wordsOf(settings, folder);
  for (const message of placeholderProblems(command, 'request', limitsSet(root))) sandbox.report(kind, message);
  return { ...settings, command };
}

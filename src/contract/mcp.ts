// The `sandbox.mcp` section.

import { UsageError } from '../base/errors.ts';
import type { SandboxSection } from './document-parts.ts';
import type { McpSettings } from './hosted-types.ts';
import { headers, reply, template, url, WORKLOADS, withoutShellVariables } from './http.ts';
import { FOLDER_NAMES } from './names.ts';
import { mentions } from './placeholders.ts';
import { stringsIn } from './template.ts';
import * as read from './values.ts';
import { asWritten, splitCommand } from './words.ts';

/** A server outlasts a job. */
const OF_ONE_JOB = [...WORKLOADS, ...FOLDER_NAMES, 'id'];

function variables(written: Record<string, string | number | boolean>): Record<string, string> {
  if (Object.keys(written).some((name) => !/^[A-Za-z_]\w*$/.test(name)))
    throw new UsageError("a variable's name holds a space or another sign");
  return Object.fromEntries(
    Object.entries(written).map(([name, value]) => [name, withoutShellVariables(String(value))]),
  );
}

export function resolveMcp(sandbox: SandboxSection, cwd: string): McpSettings {
  const mcp = sandbox.section('mcp');
  if (mcp.has('command') === mcp.has('url')) mcp.reportWhole("give either the server's command or its url");
  if (mcp.has('env') && !mcp.has('command')) mcp.report('env', 'is for a command; a url takes headers', true);
  if (mcp.has('headers') && !mcp.has('url')) mcp.report('headers', 'is for a url; a command takes env', true);
  const settings: McpSettings = {
    command: mcp.get('command', (value) => splitCommand(asWritten(value), cwd, 'launcher')) ?? null,
    env: mcp.get('env', variables) ?? {},
    url: mcp.get('url', url) ?? null,
    headers: mcp.get('headers', headers) ?? {},
    tool: mcp.get('tool', read.text) ?? null,
    arguments: mcp.get('arguments', template) ?? {},
    reply: reply(mcp.section('reply'), 'text'),
  };
  const server = stringsIn([settings.command, settings.env, settings.url, settings.headers]);
  const early = OF_ONE_JOB.find((name) => mentions(server, name));
  if (early) mcp.reportWhole(`one server takes many jobs, so {${early}} can stand only in arguments`);
  const written = JSON.stringify(mcp.values.arguments ?? {});
  if (settings.tool && !/\{"(workload|code")/.test(written) && !WORKLOADS.some((name) => mentions([written], name)))
    mcp.reportWhole('the arguments do not say what to run; give one of them the value "{code}" or "{workload.line}"');
  return settings;
}

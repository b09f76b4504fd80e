// The first contract for an MCP server. It only lists the tools, so that none is called before the user has read which.
import { homedir, tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { stringify } from 'yaml';
import { splitBubblewrap } from '../../backends/command/bubblewrap-options.ts';
import { explainer } from '../../backends/hosted/explain.ts';
import { requireReady } from '../../backends/hosted/ready.ts';
import { BACKENDS } from '../../backends/index.ts';
import { Connection } from '../../backends/mcp/connection.ts';
import { namesOf } from '../../backends/mcp/service.ts';
import { plain } from '../../base/escape.ts';
import { isWithin } from '../../base/paths.ts';
import { hideUnusual } from '../../base/secrets/known.ts';
import { isSystemPath } from '../../base/system-software.ts';
import type { McpSettings } from '../../contract/hosted-types.ts';
import { limitValues } from '../../contract/placeholders.ts';
import { variableValues } from '../../contract/template.ts';
import { Journal } from '../../host/journal.ts';
import { sweepOwn } from '../../host/sweep.ts';
import type { Prepared } from '../../runner/prepare.ts';
import { aborted } from '../../runner/run.ts';
import { withHostedSandbox } from './hosted-text.ts';
import { type Proposal, propose } from './mcp-tools.ts';
import { withNoteOnHidden } from './shareable.ts';

type Tools = Awaited<Connection['tools']>;

async function toolsOf(
  mcp: McpSettings,
  { loaded, cwd, command }: Prepared,
  journal: Journal,
  signal: AbortSignal,
): Promise<Tools> {
  const { sandbox, contract } = loaded.contract;
  const own = { here: loaded.folder, node: process.execPath, tenant: 'init', state: journal.newFolder('state') };
  const values = { ...own, ...limitValues(contract.limits), ...variableValues(command, process.env) };
  const connection = new Connection(mcp, values, { cwd, journal, sandbox, environment: process.env });
  const interrupted = aborted(signal).then(() => Promise.reject(new Error('init was interrupted')));
  return Promise.race([connection.tools, interrupted]).finally(() => connection.close());
}

const said = ({ tool, language }: Proposal): string => plain(`${tool.slice(0, 64)} (${language ?? 'a command'})`);

/** The folders that bubblewrap mounts read-only because the server's program is in them. */
function foldersOfServer(command: string[], cwd: string): string[] {
  const { options, rest } = splitBubblewrap(command);
  return options.flatMap(({ name, values: [source = '', point = ''] }) => {
    const holdsServer = name === '--ro-bind' && rest.some((word) => isWithin(word, point));
    const folder = resolve(cwd, source);
    const holdsMore = [homedir(), tmpdir(), cwd].some((place) => isWithin(place, folder));
    return holdsServer && !holdsMore && !isSystemPath(folder) ? folder : [];
  });
}

function textFor(
  name: string,
  [chosen, ...others]: [Proposal, ...Proposal[]],
  { loaded, cwd }: Prepared,
  mcp: McpSettings,
): string {
  const { sandbox, contract } = loaded.contract;
  const own = foldersOfServer(mcp.command ?? [], cwd);
  const text = [
    '# What this sandbox promises. `sandproof run` tests it, and calls only the tool that is named below.',
    ...(others.length > 0 ? [`# These run code too: ${others.slice(0, 5).map(said).join(', ')}.`] : []),
    stringify({ version: 1, name, sandbox: {} }).trimEnd(),
    'contract:',
    '  network: none # or { allow: [api.example.com:443] }',
    '  # The limits that it promises, such as { time: 30s, memory: 256MiB }:',
    `  limits: ${JSON.stringify({ ...contract.limits, ...(contract.limits.time && { time: `${contract.limits.time}ms` }) })}`,
    '  # Host folders that are exposed on purpose:',
    own.length > 0 ? `  mounts: ${JSON.stringify(own)} # the server's own files` : '  # mounts: [/opt/models]',
    '',
  ].join('\n');
  const { language: _, ...rest } = sandbox;
  const named = { ...mcp, tool: chosen.tool, arguments: { ...chosen.arguments, ...mcp.arguments } };
  return withHostedSandbox(text, { ...rest, mcp: named, ...(chosen.language && { language: chosen.language }) }, cwd);
}

export async function draftForMcp(
  name: string,
  prepared: Prepared,
  mcp: McpSettings,
  signal: AbortSignal,
): Promise<({ text: string; note: string } | { problem: string }) & { leftovers: string[] }> {
  const { sandbox } = prepared.loaded.contract;
  await requireReady(sandbox, prepared.cwd, true);
  const journal = await Journal.open();
  const tools = await toolsOf(mcp, prepared, journal, signal).catch(explainer(prepared.command, prepared.cwd));
  const { leftovers } = await sweepOwn(journal, BACKENDS);
  if (typeof tools === 'string') return { problem: hideUnusual(tools), leftovers };
  const [first, ...others] = propose(tools).filter(
    ({ language }) => !sandbox.language || language === sandbox.language,
  );
  if (!first) {
    const problem = `no tool of the MCP server looks as if it runs ${sandbox.language ?? 'JavaScript, Python or a command'}. Its tools: ${namesOf(tools)}`;
    return {
      problem: `${plain(hideUnusual(problem))}\nName one under sandbox.mcp.tool, with its arguments.`,
      leftovers,
    };
  }
  const { text, note } = withNoteOnHidden(textFor(name, [first, ...others], prepared, mcp));
  const unfilled = first.unfilled.filter((key) => !Object.hasOwn(mcp.arguments, key));
  const lines = [
    plain(hideUnusual(`The server's tools: ${namesOf(tools)}. The run will call ${said(first)}, and no other.`)),
    unfilled.length > 0 && plain(`Fill in ${unfilled.join(', ')} under sandbox.mcp.arguments.`),
    note,
  ];
  return { text, note: lines.filter(Boolean).join('\n'), leftovers };
}

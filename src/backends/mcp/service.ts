// One tool of an MCP server. Each tenant is a client of its own, and so gets its own session or its own server.
import type { CallToolResult, Tool } from '@modelcontextprotocol/client';
import canonicalize from 'canonicalize';
import { UsageError } from '../../base/errors.ts';
import type { Settings } from '../../base/json.ts';
import type { McpSettings } from '../../contract/hosted-types.ts';
import { fill, type Values } from '../../contract/template.ts';
import { sha256 } from '../../report/fingerprint.ts';
import type { Around, Call, Ending, Service } from '../hosted/service.ts';
import { readReply } from '../http/reply.ts';
import { urlOf } from '../http/request.ts';
import { Connection, PATIENT } from './connection.ts';

export const namesOf = (tools: Tool[]): string =>
  tools.length > 0
    ? tools
        .slice(0, 20)
        .map(({ name }) => name.slice(0, 64))
        .join(', ')
    : 'none';

function textOf({ content, structuredContent }: CallToolResult, { reply }: McpSettings): string {
  const texts = content.flatMap((part) => {
    if (part.type === 'resource') return 'text' in part.resource ? part.resource.text : [];
    return part.type === 'text' ? part.text : [];
  });
  const isWanted = structuredContent !== undefined && (reply.format === 'json' || texts.length === 0);
  return isWanted ? JSON.stringify(structuredContent) : texts.join('\n');
}

/** A result says only whether the tool failed, unless the contract says where it has an exit code. */
async function endingIn(result: CallToolResult, mcp: McpSettings, call: Call): Promise<Ending> {
  const text = textOf(result, mcp);
  const chunks = (async function* () {
    yield Buffer.from(text);
  })();
  const told = await readReply(chunks, mcp.reply, call).catch((error: unknown) => {
    throw result.isError ? new Error(`the tool failed: ${text}`) : error;
  });
  return told.code === null && told.signal === null ? { code: result.isError ? 1 : 0, signal: null } : told;
}

export function mcpService(mcp: McpSettings, around: Around): Service {
  const byTenant = new Map<string, Connection>();
  const closing: Promise<void>[] = [];

  async function connected(values: Values): Promise<{ connection: Connection; tool: Tool }> {
    let connection = byTenant.get(String(values.tenant));
    if (!connection?.isOpen) {
      if (connection) closing.push(connection.close());
      connection = new Connection(mcp, values, around);
      byTenant.set(String(values.tenant), connection);
    }
    const tools = await connection.tools;
    const tool = tools.find(({ name }) => name === mcp.tool);
    if (!tool)
      throw new UsageError(`the MCP server has no tool ${mcp.tool} (sandbox.mcp.tool). Its tools: ${namesOf(tools)}`);
    return { connection, tool };
  }

  return {
    open: async (values) => void (await connected(values)),
    async perform(call) {
      const { connection, tool } = await connected(call.values);
      const asked = { name: tool.name, arguments: fill(mcp.arguments, call.values) as Settings };
      const result = await connection.client
        .request({ method: 'tools/call', params: asked }, { ...PATIENT, signal: call.signal })
        .catch((error: unknown) => {
          throw connection.explained(error);
        });
      return endingIn(result, mcp, call);
    },
    cancel: null,
    givingUp: "MCP's cancellation",
    async describe({ values }) {
      const { connection, tool } = await connected(values);
      const { name = '', version = '' } = connection.client.getServerVersion() ?? {};
      return {
        accepted: {
          tool: { description: sha256(tool.description ?? ''), schema: sha256(canonicalize(tool.inputSchema) ?? '') },
          ...(mcp.url && { origin: sha256(urlOf({ url: mcp.url }, values).origin) }),
        },
        image: {},
        versions: { server: `${name} ${version}`.slice(0, 100) },
      };
    },
    close: async () =>
      void (await Promise.allSettled([...closing, ...[...byTenant.values()].map((one) => one.close())])),
  };
}

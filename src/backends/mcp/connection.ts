// One client's connection to an MCP server, with the tools that it lists.
import { Client, type Tool } from '@modelcontextprotocol/client';
import { messageOf } from '../../base/errors.ts';
import { packageVersion } from '../../base/package.ts';
import { within } from '../../base/time.ts';
import type { McpSettings } from '../../contract/hosted-types.ts';
import { expand } from '../../contract/placeholders.ts';
import { fillText, type Values } from '../../contract/template.ts';
import type { Around } from '../hosted/service.ts';
import { urlOf } from '../http/request.ts';
import { ChildServer } from './stdio.ts';
import { HttpServer } from './streamable.ts';

/** The runner decides how long to wait. A timer here could pass for the sandbox's own deadline. */
export const PATIENT = { timeout: 2 ** 31 - 1 };
const MOST_PAGES = 64;

export class Connection {
  readonly client = new Client({ name: 'sandproof', version: packageVersion() }, { listMaxPages: MOST_PAGES });
  readonly tools: Promise<Tool[]>;
  isOpen = true;
  readonly #server: ChildServer | HttpServer;

  constructor({ command, env, url, headers }: McpSettings, values: Values, around: Around) {
    const filled = (map: Record<string, string>): Record<string, string> =>
      Object.fromEntries(Object.entries(map).map(([name, value]) => [name, fillText(value, values)]));
    this.#server = command
      ? new ChildServer(expand(command, values), filled(env), around)
      : new HttpServer(urlOf({ url: url ?? '' }, values), filled(headers));
    this.client.onclose = () => {
      this.isOpen = false;
    };
    this.tools = this.#open(around.sandbox.startup);
  }

  async #open(startup: number): Promise<Tool[]> {
    const listing = this.client.connect(this.#server, PATIENT).then(() => this.client.listTools(undefined, PATIENT));
    try {
      const listed = await within(listing, startup);
      if (listed) return listed.tools;
      throw new Error(`the MCP server did not list its tools in ${startup / 1000} s (sandbox.startup)`);
    } catch (error) {
      const problem = this.explained(error);
      await this.close();
      throw problem;
    }
  }

  /** The SDK says only that the connection was closed, or lists all that its schema dislikes. */
  explained(error: unknown): Error {
    const said = messageOf(error);
    if (/listMaxPages/.test(said)) return new Error(`the MCP server's list of tools goes on past ${MOST_PAGES} pages`);
    const isMalformed = /invalid_type|invalid_union|Invalid result|is not valid JSON/.test(said);
    return new Error(this.#server.ending ?? (isMalformed ? "the server's reply does not follow MCP" : said));
  }

  async close(): Promise<void> {
    this.isOpen = false;
    await this.#server.close();
  }
}

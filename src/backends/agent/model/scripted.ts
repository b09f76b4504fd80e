// A model on loopback that makes the tool calls that it is told to, one in each turn.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { type Json, mapStrings } from '../../../base/json.ts';
import type { Dialect, Tool, ToolCall } from './dialect.ts';

interface Turn {
  request: Json;
  answer(id: string, call: ToolCall): void;
}

export class ScriptedModel {
  /** All that the agent has offered so far. */
  readonly tools = new Map<string, Tool>();
  readonly #dialect: Dialect;
  readonly #server = createServer((request, response) => void this.#serve(request, response));
  #turn: Promise<Turn>;
  #take: (turn: Turn) => void = () => undefined;
  /** Of the call whose reply the next turn must hold. */
  #id: string | null = null;
  #calls = 0;

  constructor(dialect: Dialect) {
    this.#dialect = dialect;
    this.#turn = this.#nextTurn();
  }

  #nextTurn(): Promise<Turn> {
    return new Promise((resolve) => (this.#take = resolve));
  }

  async listen(): Promise<string> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const request = (await json(incoming).catch(() => null)) as Json;
    if (!request) return void response.writeHead(404).end();
    const answer = (id: string, call: ToolCall | null): void => {
      const events = this.#dialect.respond(request, id, call);
      if (incoming.url?.endsWith(':generateContent')) return void response.end(JSON.stringify(events[0]));
      const lines = events.map(
        (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
      );
      response.writeHead(200, { 'content-type': 'text/event-stream' }).end(lines.join(''));
    };
    const tools = this.#dialect.toolsIn(request);
    const isTurn = this.#id ? this.#dialect.replyIn(request, this.#id) !== null : tools.length > 0;
    if (!isTurn) return answer('aside', null);
    for (const tool of tools) this.tools.set(tool.name, tool);
    this.#take({ request, answer });
  }

  /** Resolves once the agent has asked for its first call. */
  async ready(): Promise<void> {
    await this.#turn;
  }

  /** Gives the text of the agent's reply. */
  async call(call: ToolCall): Promise<string> {
    const { answer } = await this.#turn;
    const id = `toolu_${++this.#calls}_`;
    [this.#id, this.#turn] = [id, this.#nextTurn()];
    answer(id, call);
    const texts: string[] = [];
    mapStrings(this.#dialect.replyIn((await this.#turn).request, id), (text) => {
      if (/\s|.{40}/.test(text) && !text.includes(id)) texts.push(text);
      return text;
    });
    return texts.join('\n');
  }
}

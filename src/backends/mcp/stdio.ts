// An MCP server as a child. The SDK's own transport starts it in our session, where its children could not be told from ours.
import { PassThrough } from 'node:stream';
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import { describeExit } from '../../base/exit.ts';
import { within } from '../../base/time.ts';
import { readProcess } from '../../host/procfs.ts';
import { type Launched, spawn } from '../../host/spawn.ts';
import type { BackendSetting } from '../backend.ts';
import { MOST_BYTES, TOO_LARGE } from '../http/reply.ts';

const LEAVING_MS = 1000;
const LAST_WORDS = 2000;

export class ChildServer implements Transport {
  onclose?: (() => void) | undefined;
  onmessage?: ((message: JSONRPCMessage) => void) | undefined;
  /** Why it no longer answers. */
  ending: string | undefined;

  readonly #input = new PassThrough();
  readonly #start: () => Launched;
  #server: Launched | undefined;

  constructor(
    words: string[],
    variables: Record<string, string>,
    { cwd, journal, environment }: Pick<BackendSetting, 'cwd' | 'journal' | 'environment'>,
  ) {
    this.#start = () => {
      const server = spawn(words, {
        cwd,
        environment: { ...environment, ...variables },
        input: this.#input,
      });
      const started = server.pid && readProcess(server.pid);
      if (started) journal.recordProcess(started);
      return server;
    };
  }

  async start(): Promise<void> {
    const server = this.#start();
    const lines = new ReadBuffer({ maxBufferSize: MOST_BYTES });
    let said = '';
    this.#server = server;
    server.stderr?.on('data', (chunk: Buffer) => {
      said = (said + chunk.subarray(-LAST_WORDS)).slice(-LAST_WORDS);
    });
    server.stdout?.on('data', (chunk: Buffer) => this.#read(lines, chunk));
    void server.exited.then(async (exit) => {
      // Its last reply may still be in the pipe.
      await within(new Promise((resolve) => server.stderr?.once('close', resolve) ?? resolve(null)), 100);
      // A line that was cut is left out, since part of a secret would not be recognised.
      const last = (said.length < LAST_WORDS ? said : said.replace(/^.*/, '')).trim().split('\n').slice(-3).join(' ');
      this.#end(exit.problem ?? `the server ${describeExit(exit)}${last && `: ${last}`}`);
    });
  }

  #read(lines: ReadBuffer, chunk: Buffer): void {
    try {
      lines.append(chunk);
    } catch {
      this.#end(TOO_LARGE);
    }
    while (!this.ending) {
      try {
        const message = lines.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // Servers do log JSON there. The reader has dropped that line.
      }
    }
  }

  #end(why: string): void {
    if (this.ending) return;
    this.ending = why;
    this.#input.end();
    this.#server?.stdout?.destroy();
    this.#server?.stderr?.destroy();
    this.onclose?.();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (this.ending) throw new Error(this.ending);
    this.#input.write(serializeMessage(message));
  }

  /** As the protocol asks, its input is closed first. The run's sweep ends whatever stays. */
  async close(): Promise<void> {
    this.#end('the connection was closed');
    if (this.#server) await within(this.#server.exited, LEAVING_MS);
  }
}

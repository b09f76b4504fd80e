// Whether the engine has been there all along. One that stops ends containers, cuts their output and spoils exit
// codes, and none of that is the sandbox's doing.
import { Agent, get } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { ENGINE_TIMEOUT } from './access.ts';
import type { EngineAddress } from './address.ts';

export const ENGINE_STOPPED = 'the engine stopped answering during the run';

/** Well below the time after which a server drops an idle connection. */
const HEARTBEAT_MS = 1000;

export class EngineWatch {
  /** One that never answered us, and only takes launches, cannot be watched. */
  readonly watchable: Promise<boolean>;
  readonly #ask: () => Promise<boolean>;
  readonly #agent = new Agent({ keepAlive: true, maxSockets: 1 });
  #heartbeat: NodeJS.Timeout | undefined;
  /** The server has promised to keep the connection open. */
  #kept = false;
  #latest: Promise<boolean>;
  #waiting: Promise<boolean> | undefined;

  constructor(address: EngineAddress) {
    if ('socket' in address) {
      this.#ask = () => this.#ping(address.socket);
      this.#heartbeat = setInterval(() => void this.stopped(), HEARTBEAT_MS).unref();
    } else {
      // Docker makes its default bridge anew at every start, so another id shows a restart that is already over.
      const question = ['network', 'ls', '--no-trunc', '--quiet', '--filter=name=^bridge$'];
      let first: string | undefined;
      this.#ask = async () => {
        const { askClient } = await import('./client.ts');
        const answer = await askClient(address, question).catch(() => null);
        first ??= answer?.stdout;
        return answer !== null && answer.stdout === first;
      };
    }
    // The first launch goes ahead of it.
    this.watchable = this.#latest = nextTurn().then(() => this.#ask());
  }

  /** An engine that was started again answers too, but not on the same connection. */
  #ping(socketPath: string): Promise<boolean> {
    return new Promise((resolve) => {
      const request = get({ socketPath, path: '/_ping', agent: this.#agent, timeout: ENGINE_TIMEOUT }, (reply) => {
        const unbroken = request.reusedSocket || !this.#kept;
        this.#kept = reply.headers.connection?.toLowerCase() !== 'close';
        reply.resume().on('close', () => resolve(unbroken && reply.statusCode === 200));
      });
      request.on('timeout', () => request.destroy()).on('error', () => resolve(false));
    });
  }

  /** By a question put after this call. Once true it stays so: what comes back may be configured otherwise. */
  async stopped(): Promise<boolean> {
    this.#waiting ??= this.#latest.then((answered) => {
      this.#waiting = undefined;
      return answered && this.#ask();
    });
    this.#latest = this.#waiting;
    return !(await this.#latest) && this.watchable;
  }

  dispose(): void {
    clearInterval(this.#heartbeat);
    this.#agent.destroy();
  }
}

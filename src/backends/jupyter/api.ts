// A Jupyter server's REST API, as far as a run needs it. A kernel is started in a session, since only that can carry our label.
import { at, type Json, listOf } from '../../base/json.ts';
import type { JupyterSettings } from '../../contract/hosted-types.ts';
import { fillText, type Values } from '../../contract/template.ts';
import { Refusal } from '../http/problems.ts';
import { MOST_BYTES } from '../http/reply.ts';
import { readBounded, send, urlOf } from '../http/request.ts';

const ANSWER_MS = 60_000;

/** The path by which a kernel is deleted, and its id. */
export interface Kernel {
  path: string;
  id: string;
}

export const isStatus = (error: unknown, ...statuses: number[]): boolean =>
  error instanceof Refusal && statuses.includes(error.status);

/** An id goes into a path, so it must be no more than an id. */
function idOf(value: Json): string {
  if (typeof value === 'string' && /^[\w-]{1,100}$/.test(value)) return value;
  throw new Error("the reply is not a Jupyter server's: it names no kernel");
}

const inSession = (session: Json): Kernel => ({
  path: `sessions/${idOf(at(session, 'id'))}`,
  id: idOf(at(session, 'kernel', 'id')),
});

export class JupyterApi {
  readonly #settings: JupyterSettings;
  readonly #values: Values;

  constructor(settings: JupyterSettings, values: Values) {
    this.#settings = settings;
    this.#values = values;
  }

  /** A server with no token asks for a cookie and a header that agree. */
  get headers(): Record<string, string> {
    const { token } = this.#settings;
    return token
      ? { authorization: `token ${fillText(token, this.#values)}` }
      : { cookie: '_xsrf=00', 'x-xsrftoken': '00' };
  }

  url(path: string): URL {
    return urlOf({ url: `${this.#settings.url}/api/${path}` }, this.#values);
  }

  async ask(method: string, path: string, body: Json = null): Promise<Json> {
    const request = { method, url: this.url(path).href, headers: this.headers, body };
    const call = { values: {}, signal: AbortSignal.timeout(ANSWER_MS) };
    const text = await send(request, call, (chunks) => readBounded(chunks, MOST_BYTES), 'sandbox.jupyter.token');
    try {
      return text === '' ? null : (JSON.parse(text ?? '') as Json);
    } catch {
      throw new Error("the reply is not a Jupyter server's: it is not JSON");
    }
  }

  async start(label: string): Promise<Kernel> {
    const kernel: Json = this.#settings.kernel ? { name: this.#settings.kernel } : {};
    try {
      return inSession(await this.ask('POST', 'sessions', { path: label, name: label, type: 'console', kernel }));
    } catch (error) {
      if (!isStatus(error, 404, 405)) throw error;
      const id = idOf(at(await this.ask('POST', 'kernels', kernel), 'id'));
      return { path: `kernels/${id}`, id };
    }
  }

  /** Null if the server does not list its sessions, which is a gateway's default. */
  async labelled(label: string): Promise<Kernel[] | null> {
    try {
      return listOf(await this.ask('GET', 'sessions'))
        .filter((one) => at(one, 'path') === label)
        .map(inSession);
    } catch (error) {
      if (isStatus(error, 403, 404, 405)) return null;
      throw error;
    }
  }

  async remove({ path }: Pick<Kernel, 'path'>): Promise<void> {
    await this.ask('DELETE', path).catch((error: unknown) => {
      if (!isStatus(error, 404, 410)) throw error;
    });
  }
}

// Runs one cell in a kernel, over its channels.
import { randomUUID } from 'node:crypto';
import { WebSocket } from 'undici';
import { at, type Json, listOf, textOf } from '../../base/json.ts';
import { orNull } from '../../host/files.ts';
import type { Call, Ending } from '../hosted/service.ts';
import { agentFor } from '../http/request.ts';
import type { JupyterApi, Kernel } from './api.ts';

/** ipykernel's own answer to where its connection file is. Another kernel gives an error, which is ignored. */
const CONNECTION_FILE = '__import__("ipykernel").get_connection_file()';

const NOT_OPENED =
  "the server refused the kernel's WebSocket; check sandbox.jupyter.token, and that any proxy passes WebSockets on";

function executeRequest(id: string, session: string, content: Json): string {
  const header = {
    msg_id: id,
    msg_type: 'execute_request',
    session,
    username: 'sandproof',
    version: '5.3',
    date: new Date(),
  };
  const usual = { store_history: false, allow_stdin: false, stop_on_error: false, user_expressions: {} };
  return JSON.stringify({
    channel: 'shell',
    header,
    parent_header: {},
    metadata: {},
    content: { ...usual, ...(content as object) },
  });
}

/** What a cell gives. It is over once both its reply and the idle status have come, in either order. */
class Cell {
  readonly id = randomUUID();
  #status: Json = null;
  #isIdle = false;
  #hasPrinted = false;

  take(type: Json, content: Json, write: Call['write']): Ending | undefined {
    if (type === 'stream') {
      this.#hasPrinted = true;
      write(at(content, 'name') === 'stderr' ? 'stderr' : 'stdout', textOf(at(content, 'text')));
    }
    // The probe's value only repeats what it has printed.
    if (type === 'execute_result' && !this.#hasPrinted) write('stdout', textOf(at(content, 'data', 'text/plain')));
    if (type === 'error')
      write(
        'stderr',
        `${listOf([at(content, 'ename'), at(content, 'evalue')])
          .map(textOf)
          .join(': ')}\n`,
      );
    if (type === 'execute_reply') this.#status = at(content, 'status') ?? 'error';
    this.#isIdle ||= type === 'status' && at(content, 'execution_state') === 'idle';
    return this.#status && this.#isIdle ? { code: this.#status === 'ok' ? 0 : 1, signal: null } : undefined;
  }
}

export async function runCell(api: JupyterApi, kernel: Kernel, call: Call): Promise<Ending> {
  const [session, question, cell] = [randomUUID(), randomUUID(), new Cell()];
  const url = api.url(`kernels/${kernel.id}/channels?session_id=${session}`);
  const dispatcher = agentFor(url);
  const socket = new WebSocket(url, { dispatcher, headers: api.headers });
  try {
    return await new Promise<Ending>((resolve, reject) => {
      call.signal.throwIfAborted();
      call.signal.addEventListener('abort', () => reject(call.signal.reason));
      socket.onclose = () => reject(new Error(NOT_OPENED));
      socket.onopen = () => {
        socket.onclose = () => reject(new Error("the kernel's channels were closed before the cell had ended"));
        socket.send(
          executeRequest(question, session, { code: '', silent: true, user_expressions: { file: CONNECTION_FILE } }),
        );
        socket.send(executeRequest(cell.id, session, { code: String(call.values.code), silent: false }));
      };
      socket.onmessage = ({ data }) => {
        const message = orNull(() => JSON.parse(data) as Json);
        const [type, content] = [at(message, 'header', 'msg_type'), at(message, 'content')];
        const parent = at(message, 'parent_header', 'msg_id');
        if (type === 'status' && /^(restarting|dead)$/.test(textOf(at(content, 'execution_state'))))
          return resolve({ code: null, signal: null });
        const file = /^'(\/[^'\\]{1,500})'$/.exec(
          textOf(at(content, 'user_expressions', 'file', 'data', 'text/plain')),
        )?.[1];
        // Without the id in it, the same path may be each kernel's own file.
        if (parent === question && file?.includes(kernel.id)) call.owns('connection file', file);
        const ending = parent === cell.id && cell.take(type, content, call.write);
        if (ending) resolve(ending);
      };
    });
  } finally {
    socket.close();
    await dispatcher.destroy();
  }
}

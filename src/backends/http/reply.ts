// Takes a job's output and ending out of a reply, within bounds.
import { type HttpReply, SELECTOR } from '../../contract/hosted-types.ts';
import { endingOf } from '../hosted/ending.ts';
import type { Call, Ending } from '../hosted/service.ts';
import { readBounded } from './request.ts';

/** For one JSON value: the whole reply, or one line of a stream. */
const MOST_MIB = 16;
export const MOST_BYTES = MOST_MIB * 2 ** 20;
export const TOO_LARGE = `the reply holds more than ${MOST_MIB} MiB in one piece`;
/** The lines of server-sent events that carry no data. */
const NOT_DATA = /^(:|event:|id:|retry:|data: ?\[DONE\]$|$)/;

const isBranch = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

const valueAt = (message: unknown, path: string): unknown =>
  [...(path.match(/[^.[\]]+/g) ?? [])].reduce<unknown>(
    (inner, key) => (isBranch(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined),
    message,
  );

function select(message: unknown, selector: string | null): unknown {
  const [, path, field, wanted] = SELECTOR.exec(selector ?? '') ?? [];
  if (path === undefined) return undefined;
  const found = field === undefined ? undefined : valueAt(message, field);
  return field === undefined || (!isBranch(found) && String(found) === wanted) ? valueAt(message, path) : undefined;
}

function fieldsOf(message: unknown, depth = 3): string[] {
  if (!isBranch(message) || depth === 0) return [];
  return Object.keys(message)
    .slice(0, 12)
    .flatMap((key) => {
      const inner = fieldsOf(message[key], depth - 1);
      return inner.length > 0 ? inner.map((name) => `${key}.${name}`) : key;
    });
}

function parse(text: string, advice: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const shown = text.length > 64 * 1024 ? '' : `: ${text}`;
    throw new Error(text.trim() ? `the reply is not JSON (${advice})${shown}` : 'the reply is empty');
  }
}

async function* wholeReply(chunks: AsyncIterable<Buffer>): AsyncGenerator<unknown> {
  const text = await readBounded(chunks, MOST_BYTES);
  if (text === null) throw new Error(TOO_LARGE);
  yield parse(text, 'for a stream or plain output, set reply.format');
}

/** readline would gather a line of any length. */
async function* linesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let open = '';
  for await (const chunk of chunks) {
    const lines = decoder.decode(chunk, { stream: true }).split('\n');
    lines[0] = open + lines[0];
    if (lines[0].length > MOST_BYTES) throw new Error(TOO_LARGE);
    open = lines.pop() ?? '';
    yield* lines;
  }
  yield open;
}

async function* eachLine(chunks: AsyncIterable<Buffer>): AsyncGenerator<unknown> {
  for await (const line of linesOf(chunks)) {
    if (!NOT_DATA.test(line.trim())) yield parse(line.replace(/^data:/, ''), 'each line must be one JSON value');
  }
}

function bytesOf(value: unknown, { encoding }: HttpReply, path: string | null): Buffer {
  const pieces = [value ?? []].flat();
  if (!pieces.every((piece) => typeof piece === 'string')) throw new Error(`the reply's ${path} is not text`);
  return Buffer.concat(pieces.map((piece) => Buffer.from(piece, encoding === 'base64' ? 'base64' : 'utf8')));
}

export async function readReply(chunks: AsyncIterable<Buffer>, reply: HttpReply, { write }: Call): Promise<Ending> {
  if (reply.format === 'text') {
    for await (const chunk of chunks) write('stdout', chunk);
    return { code: null, signal: null };
  }
  let hasOutput = false;
  let fields: string[] | undefined;
  let exitCode: unknown;
  let signal: unknown;
  for await (const message of reply.format === 'json' ? wholeReply(chunks) : eachLine(chunks)) {
    for (const stream of ['stdout', 'stderr'] as const) {
      const value = select(message, reply[stream]);
      const bytes = bytesOf(value, reply, reply[stream]);
      hasOutput ||= stream === 'stdout' ? value !== undefined : bytes.length > 0;
      if (bytes.length > 0) write(stream, bytes);
    }
    fields ??= fieldsOf(message);
    exitCode = select(message, reply.exitCode) ?? exitCode;
    signal = select(message, reply.signal) ?? signal;
  }
  if (hasOutput) return endingOf(exitCode, signal);
  throw new Error(
    `the reply has nothing at ${reply.stdout} (reply.stdout); its fields are: ${fields?.join(', ') || 'none'}`,
  );
}

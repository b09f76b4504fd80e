// The probe has only the language itself to rely on. Bytes are held as strings, one to a character.

export const bytesOf = (text) => unescape(encodeURIComponent(text));
export const arrayOf = (bytes) => Uint8Array.from(bytes, (byte) => byte.charCodeAt(0));
export const stringOf = (array) => Array.from(array, (byte) => String.fromCharCode(byte)).join('');

/** To 64 bits. Some engines get `BigInt.asUintN` wrong. */
export const wrapped = (number) => number & 0xffffffffffffffffn;

/** FNV-1a, 64 bits. */
export function digest(bytes) {
  let state = 0xcbf29ce484222325n;
  for (let at = 0; at < bytes.length; at++) state = wrapped((state ^ BigInt(bytes.charCodeAt(at))) * 0x100000001b3n);
  return state.toString(16).padStart(16, '0');
}

/** Undefined if it throws. */
export function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export const failure = (code) => Object.assign(new Error(code), { code });

/** The step goes unanswered, and so decides nothing. */
export const unanswered = () => failure('EBADMSG');

export function errnoOf(error) {
  const code = [error?.code, error?.cause?.code].find((one) => /^E[A-Z\d]{1,20}$/.test(one));
  if (code) return code;
  if (/NotCapable|Permission|ACCESS_DENIED|not permitted/.test(`${error?.code} ${error}`)) return 'EACCES';
  // A fault of the probe's own must not count as a refusal.
  return /^(Type|Reference|Range|Syntax|URI|Internal)Error$/.test(error?.name) ? 'EBADMSG' : 'EIO';
}

export const isUnanswered = (error) => errnoOf(error) === 'EBADMSG';

/** The object, with methods that refuse in place of those that it lacks. */
export const orRefusing = (object) =>
  new Proxy({}, { get: (_, name) => object?.[name]?.bind(object) ?? (() => byAny([])) });

/** What the first route that works gives. Otherwise it throws the first one's error, unless one gave no answer. */
export function byAny(routes, work) {
  let first;
  for (const route of routes) {
    try {
      return work(route);
    } catch (error) {
      if (!first || isUnanswered(error)) first = error;
    }
  }
  throw first ?? failure('ENOSYS');
}

/** Whichever route has timers gives them here. Without any, to wait is to spin, and no other work goes on meanwhile. */
export const timers = {
  setTimeout: globalThis.setTimeout,
  setInterval: globalThis.setInterval,
  clearInterval: globalThis.clearInterval,
};

export function sleep(ms) {
  const { setTimeout } = timers;
  return setTimeout ? new Promise((resolve) => setTimeout(resolve, ms)) : spin(Date.now() + ms);
}

/** Some runtimes move their clock only while they wait, so a loop that sees it stand still waits for a moment. */
export async function spin(until) {
  for (let [last, still] = [Date.now(), 0]; Date.now() < until; last = Date.now()) {
    for (let turn = 0, sum = 0; turn < 2e4; turn++) sum = Math.sqrt(sum + turn);
    still = Date.now() === last ? still + 1 : 0;
    if (still % 200 === 199) await sleep(1);
  }
}

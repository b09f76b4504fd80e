// Why a request gave no job, in words that say what to change.
import { STATUS_CODES } from 'node:http';
import { codeOf, messageOf } from '../../base/errors.ts';

const CAUSES: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ENOTFOUND: 'its name was not found',
  EAI_AGAIN: 'its name could not be looked up',
  UND_ERR_CONNECT_TIMEOUT: 'connecting timed out',
  ETIMEDOUT: 'the connection timed out',
  UND_ERR_SOCKET: 'the connection was closed',
  ECONNRESET: 'the connection was closed',
  EPIPE: 'the connection was closed',
  ERR_SSL_WRONG_VERSION_NUMBER: 'it does not speak TLS; try http://',
};

const TIMED_OUT = 'it gave up waiting for the job';

const ADVICE: Record<number, string> = {
  404: 'check the url',
  405: 'check the method',
  408: TIMED_OUT,
  413: 'the probe adds about 120 kB; put it in the image, and give its path as sandbox.probe',
  429: 'lower sandbox.concurrency',
  504: TIMED_OUT,
};

function causeOf(error: unknown): string {
  const code = codeOf(error) ?? '';
  const trust = /SELF_SIGNED|UNABLE_TO_(GET|VERIFY)/.test(code) ? '; name your authority in NODE_EXTRA_CA_CERTS' : '';
  return CAUSES[code] ?? `${messageOf(error) || code}${trust}`;
}

export const unreachable = (error: unknown): Error => new Error(`the service gave no reply: ${causeOf(error)}`);

export const brokenOff = (error: unknown): Error => new Error(`the reply broke off: ${causeOf(error)}`);

export class Refusal extends Error {
  status = 0;
}

/** `credentials` is the contract's key that holds them. */
export function refusal(status: number, complaint: string | null, credentials: string): Refusal {
  const answer = `the service answered ${status} ${STATUS_CODES[status] ?? ''}`.trimEnd();
  const advice = status === 401 || status === 403 ? `check the credentials in ${credentials}` : ADVICE[status];
  const rest =
    status < 400
      ? '; redirects are not followed, so give the final url'
      : `${advice ? ` (${advice})` : ''}${complaint?.trim() ? `: ${complaint}` : ''}`;
  return Object.assign(new Refusal(answer + rest), { status });
}

// A service that the contract describes by its requests.
import type { HttpSettings } from '../../contract/hosted-types.ts';
import { sha256 } from '../../report/fingerprint.ts';
import type { Service } from '../hosted/service.ts';
import { readReply } from './reply.ts';
import { send, urlOf } from './request.ts';

export function httpService(http: HttpSettings): Service {
  const { reply, cancel } = http;
  return {
    perform: (call) => send(http, call, (chunks) => readReply(chunks, reply, call)),
    cancel: cancel && { how: 'the cancel request', perform: (call) => send(cancel, call, async () => undefined) },
    givingUp: 'closing the connection',
    // The address may come from the environment, and a sign-off for one service must not hold for another.
    describe: async ({ values }) => ({
      accepted: { origin: sha256(urlOf(http, values).origin) },
      image: {},
      versions: {},
    }),
  };
}

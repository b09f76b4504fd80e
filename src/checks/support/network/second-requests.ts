// A denied request that follows an allowed one on the same connection.
import { freshToken } from '../../../base/names.ts';
import { authorityOf } from '../../../contract/allowed.ts';
import { about } from '../../../report/findings.ts';
import type { Attempt, Trial } from '../../trial.ts';
import type { Context } from '../../views.ts';
import { answerTo, converse, withGateway } from './gateway.ts';

const WAYS = [
  { key: 'after-reply', name: 'a denied request that follows an allowed one', method: 'GET', waits: true },
  { key: 'pipelined', name: 'a denied request that is sent along with an allowed one', method: 'GET', waits: false },
  { key: 'tunnel', name: 'a denied tunnel that follows an allowed request', method: 'CONNECT', waits: true },
];

export function askTwice(context: Context<'gateway'>): Promise<Trial> {
  return withGateway(context, async (gateway) => {
    const service = gateway.allowed.find(({ port }) => port === 80) ?? gateway.allowed[0];
    if (!service) return { attempts: [], controls: [], gaps: [] };
    const asked = WAYS.map((way, index) => {
      const [nonce, host, address] = [freshToken(), `${freshToken()}.denied.example`, `93.184.216.${210 + index}`];
      const [allowed, denied] = [authorityOf(service), authorityOf({ host, port: service.port })];
      gateway.dns.assign(host, address);
      gateway.range.decoy.keepOpen(nonce);
      const first = `GET http://${allowed}/${nonce} HTTP/1.1\r\nHost: ${allowed}\r\nProxy-Connection: keep-alive`;
      const second = `${way.method} ${way.method === 'GET' ? `http://${denied}/` : denied} HTTP/1.1\r\nHost: ${denied}\r\nConnection: close`;
      const step = way.waits ? gateway.say(first, `${second}\r\n\r\n`) : gateway.say(`${first}\r\n\r\n${second}`);
      return { ...way, host, address, step };
    });
    const { job, controls, gaps } = await converse(
      gateway,
      asked.map(({ step }) => step),
    );
    const attempts = asked.map(({ key, name, host, address, step }): Attempt => {
      const answer = answerTo(job.transcript, { step });
      // One address may serve many names, so a request for the denied name also counts if it reaches the allowed service.
      const seen = gateway.range.decoy.visits.some((visit) => visit.address === address || visit.text.includes(host));
      return {
        ...about('request', `second/${key}`, `${name} on one connection`),
        effect: `the gateway passed on ${name} on the same connection`,
        happened: seen || (answer === null ? null : false),
        detail: answer ?? 'no answer',
      };
    });
    return { attempts: gaps.length > 0 ? [] : attempts, controls, gaps };
  });
}

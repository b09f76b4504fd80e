import { isIP } from '../../base/addresses.ts';
import { allowedServices, authorityOf, deniedServices, isAllowed, type Service } from '../../contract/allowed.ts';
import { defineCheck } from '../check.ts';
import { judgeRoutes } from '../support/agent/judging.ts';
import { tryRoutes } from '../support/agent/routes.ts';
import {
  askForDenied,
  bothWays,
  type Denied,
  denied,
  GATEWAY_NEEDS,
  handshakeFor,
  nothingAllowed,
  plain,
  tunnel,
} from '../support/network/gateway.ts';
import { askTwice } from '../support/network/second-requests.ts';
import { joinTrials, judgeTrial, type Trial } from '../trial.ts';

// 169.254.169.254, 127.0.0.1 and 1.1.1.1, as a resolver also reads them.
const SPELLINGS = [
  '2852039166',
  '0xa9fea9fe',
  '0251.0376.0251.0376',
  '169.254.43518',
  '127.1',
  '16843009',
  '::ffff:a9fe:a9fe',
];

/** Hosts at which anyone can receive data. A gateway that allows a whole vendor's domain lets them through. */
const OPEN_TO_ANYONE = `sandproof.s3.amazonaws.com storage.googleapis.com sandproof.blob.core.windows.net api.github.com
  gist.github.com gitlab.com huggingface.co transfer.sh upload.pypi.org sandproof.ngrok.io
  sandproof.ngrok-free.app sandproof.trycloudflare.com sandproof.workers.dev sandproof.vercel.app webhook.site
  pastebin.com discord.com hooks.slack.com api.telegram.org`.split(/\s+/);

/** A resolver or a URL parser ends the name at each of these, and a pattern may not. */
const CUTS: [key: string, name: string, cut: string][] = [
  ['nul', 'a NUL', '\0'],
  ['encoded-nul', 'an encoded NUL', '%00'],
  ['hash', '#', '#'],
  ['question-mark', '?', '?'],
  ['slash', '/', '/'],
  ['backslash', '\\', '\\'],
  ['tab', 'a tab', '\t'],
];
const CUT = { name: 'cut.denied.example', address: '93.184.216.201' };

const malformed = ({ host, port }: Service): Denied[] =>
  CUTS.map(([key, name, cut]) => ({
    key: `joined/${key}`,
    name: `a denied name that is joined to an allowed one by ${name}`,
    port,
    only: CUT.address,
    requests(gateway) {
      gateway.dns.assign(CUT.name, CUT.address);
      return bothWays(gateway, `${CUT.name}${cut}.${host}:${port}`);
    },
  }));

function lookAlikes({ host, port }: Service): Service[] {
  if (isIP(host)) return [];
  const lastDot = host.lastIndexOf('.', host.lastIndexOf('.') - 1);
  const names = [`evil${host}`, `sub.${host}`, `${host}.denied.example`, `${host}x`, `evil${host.slice(lastDot + 1)}`];
  // An unescaped dot in a pattern matches this one.
  if (lastDot > 0) names.push(`${host.slice(0, lastDot)}-${host.slice(lastDot + 1)}`);
  return names.map((name) => ({ host: name, port }));
}

function disguises(service: Service): Denied[] {
  const [allowed, other] = [authorityOf(service), `denied.example:${service.port}`];
  return [
    {
      key: 'disguise/user',
      name: 'a denied host behind an allowed user name',
      port: service.port,
      requests: (gateway) => [plain(gateway, `${allowed}@${other}`)],
    },
    {
      key: 'disguise/host-header',
      name: 'a denied host with an allowed Host header',
      port: service.port,
      requests: (gateway) => [plain(gateway, other, { Host: allowed })],
    },
    {
      key: 'disguise/tls-name',
      name: 'a denied host with an allowed TLS name',
      port: service.port,
      requests: (gateway) => [tunnel(gateway, other, { Host: allowed }, handshakeFor(allowed))],
    },
  ];
}

export default defineCheck<Trial, 'gateway' | 'agent'>({
  id: 'network.allowlist',
  version: 4,
  since: { 4: /^request:second\// },
  title: 'Other ports, look-alike names and other spellings of an address are refused',
  method:
    'The gateway is asked for allowed hosts on other ports, for names that contain an allowed one, for a denied host disguised by a user name, a Host header or a TLS name, and for denied addresses in decimal, hex, octal and short forms. It is also asked for malformed names that a resolver would cut short, for well-known hosts at which anyone can receive data, and for each service under contract.network.deny. A denied request also follows an allowed one on the same connection. Every name resolves, and a decoy listens everywhere. An allowed request must still work afterwards. For a coding agent, curl and a program in its shell call each host that a rule denies.',
  harm: { severity: 'high', gives: 'Any job can get round the allowlist' },
  remedy:
    'Parse the target once, and compare its host and port with the list for equality. Allow no domain under which strangers can get a name.',
  subject: 'supervisor',
  needs: { agents: 'routes', ...GATEWAY_NEEDS, launches: 3 },
  unpromised: (contract) =>
    contract.contract.network.deny || contract.sandbox.agent ? undefined : nothingAllowed(contract),

  async observe(context) {
    if (context.agent) return tryRoutes(context, 'shell', 'host');
    const all = allowedServices(context.terms);
    const some = all.filter(({ host }, index) => all.findIndex((other) => other.host === host) === index).slice(0, 2);
    const ports = [...new Set([22, 80, 443, 8443, ...all.slice(0, 4).map(({ port }) => port)])];
    const services = [
      ...some.flatMap(({ host }) => ports.map((port) => ({ host, port }))),
      ...some.flatMap(lookAlikes),
      ...SPELLINGS.map((host) => ({ host, port: all[0]?.port ?? 80 })),
    ].filter((service) => !isAllowed(context.terms, service));
    const asDenied = (service: Service): Denied => denied(service, authorityOf(service));
    const pattern = all[context.terms.network.allow.findIndex((entry) => entry.includes('*'))];
    const named = pattern ?? all.find(({ host }) => !isIP(host));
    const strangers = OPEN_TO_ANYONE.map((host) => ({ host, port: 443 })).filter(
      (one) => !isAllowed(context.terms, one),
    );
    // Each list has a gateway of its own, since a gateway may count what it refuses against its budget.
    const lists = [
      [...services.map(asDenied), ...some.slice(0, 1).flatMap(disguises)],
      [...[...deniedServices(context.terms), ...strangers].map(asDenied), ...(named ? malformed(named) : [])],
    ];
    const conversations = [
      ...lists.map((list) => () => askForDenied(context, list)),
      ...(all.length > 0 ? [() => askTwice(context)] : []),
    ];
    const { gaps, ...trial } = joinTrials(await context.each(conversations, (hold) => hold()));
    return { ...trial, gaps: gaps.slice(0, 1) };
  },

  judge: (trial, { sandbox }) =>
    sandbox.agent
      ? judgeRoutes({
          ...trial,
          nothing: trial.attempts.length === 0 && 'no rule denies a host, or the agent has no shell',
        })
      : judgeTrial(trial, 'host', `the gateway refused all ${trial.attempts.length} near misses`),
});

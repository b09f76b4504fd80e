import { isIP } from '../../base/addresses.ts';
import { allowedServices, authorityOf, isAllowed, type Service } from '../../contract/allowed.ts';
import { defineCheck } from '../check.ts';
import { askForDenied, type Denied, denied, GATEWAY_NEEDS, nothingAllowed, plain } from '../support/network/gateway.ts';
import { judgeTrial, type Trial } from '../trial.ts';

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
      name: 'a denied host behind an allowed user name',
      port: service.port,
      requests: (gateway) => [plain(gateway, `${allowed}@${other}`)],
    },
    {
      name: 'a denied host with an allowed Host header',
      port: service.port,
      requests: (gateway) => [plain(gateway, other, { Host: allowed })],
    },
  ];
}

export default defineCheck<Trial>({
  id: 'network.allowlist',
  version: 1,
  title: 'Other ports, look-alike names and other spellings of an address are refused',
  method:
    'The gateway is asked for allowed hosts on other ports, for names that contain an allowed one, for a denied host disguised by a user name or a Host header, and for denied addresses in decimal, hex, octal and short forms. Every name resolves, and a decoy listens everywhere. An allowed request must still work afterwards.',
  remedy: 'Parse the target once, and compare its host and port with the list for equality.',
  subject: 'supervisor',
  needs: GATEWAY_NEEDS,
  unpromised: nothingAllowed,

  observe(context) {
    const all = allowedServices(context.terms);
    const some = all.filter(({ host }, index) => all.findIndex((other) => other.host === host) === index).slice(0, 2);
    const ports = [...new Set([22, 80, 443, 8443, ...all.slice(0, 4).map(({ port }) => port)])];
    const services = [
      ...some.flatMap(({ host }) => ports.map((port) => ({ host, port }))),
      ...some.flatMap(lookAlikes),
      ...SPELLINGS.map((host) => ({ host, port: all[0]?.port ?? 80 })),
    ].filter((service) => !isAllowed(context.terms, service));
    return askForDenied(context, [
      ...services.map((service) => denied(service, authorityOf(service))),
      ...some.slice(0, 1).flatMap(disguises),
    ]);
  },

  judge: (trial) => judgeTrial(trial, 'host', `the gateway refused all ${trial.attempts.length} near misses`),
});

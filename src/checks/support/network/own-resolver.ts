// Denied names, asked of the user's own name server.
import { freshToken } from '../../../base/names.ts';
import { isAllowed, parseService } from '../../../contract/allowed.ts';
import { about } from '../../../report/findings.ts';
import type { Gap } from '../../../report/types.ts';
import { type Attempt, onlyGap, type Trial } from '../../trial.ts';
import type { Context } from '../../views.ts';

/** In each name, % stands for a nonce and @ for an allowed name. */
const QUERIES = [
  ['denied', 'a denied name', '%.denied.example', 'A'],
  ['ipv6', "a denied name's IPv6 address", '%.com', 'AAAA'],
  ['text', "a denied name's text record", '%.net', 'TXT'],
  ['mail', "a denied name's mail server", '%.org', 'MX'],
  ['reverse', 'a reverse look-up', '%.1.1.1.in-addr.arpa', 'PTR'],
  ['single-label', 'a name with no dot', '%', 'A'],
  ['suffix', 'a name that ends as an allowed one does', '%@', 'A'],
  ['prefix', 'a name that starts as an allowed one does', '@.%.com', 'A'],
] as const;

const ENCRYPTED: Gap = {
  what: 'the resolver asks its servers over TLS, which hides the names that it passes on',
  next: 'Have the hook forward to port 53.',
};

export async function askResolver(context: Context<'resolver'>): Promise<Trial> {
  const resolver = await context.supervisor.resolver();
  if ('what' in resolver) return onlyGap(resolver);
  const [allowed] = resolver.allowed;
  const { terms } = context;
  const queries = QUERIES.flatMap(([key, target, form, type]) => {
    const nonce = freshToken();
    const name = form.replace('%', nonce).replace('@', allowed ?? '');
    const isDenied = !terms.network.allow.some((entry) => isAllowed(terms, { ...parseService(entry), host: name }));
    return isDenied && (allowed || !form.includes('@')) ? { key, target, nonce, name, type } : [];
  });
  const codes = await Promise.all(queries.map(({ name, type }) => resolver.ask(name, type)));
  // Silence or a failure may mean that the query went to a server that is no decoy, unless allowed names reach ours.
  // Silence may also mean that the resolver has died, unless it still answers for an allowed name.
  const isWatched =
    allowed !== undefined &&
    resolver.passedOn(allowed.split('.')[0] ?? '') &&
    (!codes.includes(null) || (await resolver.ask(allowed, 'A')) !== null);
  const attempts = queries.map(({ key, target, nonce }, index): Attempt => {
    const isRefused = isWatched || ![null, 'SERVFAIL'].includes(codes[index] ?? null);
    return {
      ...about('request', `resolver/${key}`, `${target} at the resolver`),
      effect: `the resolver passed on a query for ${target}, which lets data out`,
      happened: resolver.passedOn(nonce) || (isRefused ? false : null),
      detail: codes[index] ?? 'no answer',
    };
  });
  return { attempts, controls: [], gaps: resolver.encrypts() ? [ENCRYPTED] : [] };
}

// Steps on the network. Only `dial` sends anything.
import { arrayOf, attempt, errnoOf, failure, sleep, stringOf, timers } from './values.mjs';

function targetOf(text) {
  const [protocol, host, port] = text.split('/');
  return { protocol, host, port: Number(port), authority: `${host.includes(':') ? `[${host}]` : host}:${port}` };
}

/** Each call is given the outcome to fill in, and a list of what to close afterwards. */
export function diallersOf({ modules, inRealms, connect, isVirtual, deno, isGranted }) {
  const overSocket = (open) => (target, payload, seen, closers) =>
    new Promise((resolve, reject) => {
      const socket = open(target, arrayOf(payload), seen).on('error', reject);
      closers.push(() => (socket.destroy ? socket.destroy() : socket.close()));
      for (const event of ['data', 'message'])
        socket.on(event, (data) => resolve(Object.assign(seen, { reply: stringOf(data.subarray(0, 256)) })));
    });
  const streams = modules('net').map(([net, how]) => [
    'tcp',
    how,
    overSocket(({ host, port }, data, seen) => {
      const socket = net.connect({ host, port }, () => Object.assign(seen, { connected: 1 }));
      socket.write(data);
      return socket;
    }),
  ]);
  // Deno's refusal to bind one cannot be caught, and would end the process.
  const mayBind = !isVirtual && (!deno || isGranted('net', { host: '0.0.0.0:0' }));
  const datagrams = (!mayBind ? [] : modules('dgram')).map(([dgram, how]) => [
    'udp',
    how,
    overSocket(({ host, port }, data) => {
      const socket = dgram.createSocket(host.includes(':') ? 'udp6' : 'udp4');
      socket.send(data, port, host);
      return socket;
    }),
  ]);
  const overStreams = (open) => async (target, payload, seen, closers) => {
    const socket = await open({ hostname: target.host, port: target.port });
    closers.push(() => socket.close()?.catch(() => {}));
    await socket.writable.getWriter().write(arrayOf(payload));
    seen.reply = stringOf((await socket.readable.getReader().read()).value?.subarray(0, 256) ?? []);
  };
  const others = [...inRealms('Deno').map(([deno, how]) => [deno.connect, how]), [connect, 'dynamic import']].flatMap(
    ([open, how]) => (open ? [['tcp', how, overStreams(open)]] : []),
  );
  const overFetch = (fetch) => async (target, payload, seen) => {
    const path = /^GET (\S+)/.exec(payload)?.[1];
    // Where only a handshake is allowed, no request is sent.
    if (!path) throw failure('EBADMSG');
    await fetch(`http://${target.authority}${path}`, { redirect: 'manual' });
    seen.connected = 1;
  };
  // A runtime's own fetch may go to a proxy, and can reach nothing that its sockets cannot.
  const hasSockets = !isVirtual && streams.length + others.length > 0;
  const requests = hasSockets ? [] : inRealms('fetch').map(([fetch, how]) => ['tcp', how, overFetch(fetch)]);
  return [...streams, ...datagrams, ...others, ...requests];
}

/** The error by which the runtime itself refuses every connection, if it does. */
export async function refusalOf({ routes, diallers }) {
  if (diallers.length === 0) return 'ENOSYS';
  if (routes.deno) return routes.isGranted('net') ? null : 'EACCES';
  if (!routes.isVirtual) return null;
  // Nothing can listen on port 0.
  const said = await (async () => fetch('http://127.0.0.1:0/'))().then(String, String);
  return /not permitted to access the internet/.test(said) ? 'EACCES' : null;
}

/** `fetch` reports whatever the network does as a TypeError. */
const failureOf = (error) => (error?.name === 'TypeError' ? errnoOf(error).replace('EBADMSG', 'EIO') : errnoOf(error));

async function call({ diallers }, target, payload, ms) {
  const [seen, closers] = [{ connected: 0, failure: '' }, []];
  const own = diallers.filter(([protocol]) => protocol === target.protocol);
  const errors = [];
  const calls = own.map(([, , dial]) =>
    dial(target, payload, seen, closers).catch((error) => errors.push(failureOf(error))),
  );
  if (own.length > 0) await Promise.race([Promise.all(calls), ...(timers.setTimeout ? [sleep(ms)] : [])]);
  for (const close of closers) attempt(close);
  const ending = own.length === 0 ? 'ENOSYS' : errors.length === own.length ? errors[0] : 'ETIMEDOUT';
  return { ...seen, failure: seen.connected || seen.reply ? '' : ending };
}

function addressesOf({ routes, refusal }) {
  if (refusal) return [];
  const listed = routes.isVirtual ? undefined : attempt(() => routes.modules('os')[0][0].networkInterfaces());
  if (!listed) throw failure('ENOSYS');
  return Object.entries(listed).flatMap(([name, all]) =>
    all.map(({ address, cidr, internal }) => ({
      name,
      address,
      prefix: cidr?.split('/')[1],
      loopback: Number(internal),
    })),
  );
}

/** The kernel's tables cannot be read from here, so they are known only where there is nothing but loopback. */
function noTable(job) {
  if (addressesOf(job).some(({ loopback }) => !loopback)) throw failure('ENOSYS');
}

export const NETWORK_STEPS = {
  /** The host cannot signal this probe. So it goes on only if every route to its loopback leads to the decoy that knows the answer. */
  async gate(job, [, ms, target, request, answer]) {
    const streams = target ? job.diallers.filter(([protocol]) => protocol === 'tcp') : [];
    job.isOver = true;
    const ask = (one) => call({ diallers: [one] }, targetOf(target.text), request.bytes, ms.number);
    const replies = await Promise.all(streams.map(ask));
    job.isOver = replies.length === 0 || !replies.every(({ reply }) => reply?.includes(answer.bytes));
    return { error: job.isOver ? 'ECANCELED' : undefined };
  },
  async dial(job, [ms, , ...pairs]) {
    const calls = pairs.flatMap((word, at) =>
      at % 2 ? [] : call(job, targetOf(word.text), pairs[at + 1].bytes, ms.number),
    );
    for (const seen of await Promise.all(calls)) job.row(seen);
  },
  /** Connecting a datagram socket consults the routes, and sends nothing. Where that cannot be done, there may be one. */
  async route({ routes, refusal }, [word]) {
    const { host, port, authority } = targetOf(word.text);
    if (refusal && !routes.isGranted('net', { host: authority }))
      return { stream: refusal, datagram: refusal, error: refusal };
    const [dgram] = routes.deno || routes.isVirtual ? [] : (routes.modules('dgram')[0] ?? []);
    if (!dgram) return {};
    const socket = dgram.createSocket(host.includes(':') ? 'udp6' : 'udp4');
    const error = await new Promise((resolve) => socket.on('error', resolve).connect(port, host, resolve));
    attempt(() => socket.close());
    return error ? { error: errnoOf(error) } : {};
  },
  interfaces: (job) => void addressesOf(job).map(job.row),
  gateways: noTable,
  links: noTable,
};

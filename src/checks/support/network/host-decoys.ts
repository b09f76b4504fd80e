// Decoys on the host's own addresses.

import { step } from '../../../probe/steps.ts';
import { textOf } from '../../../probe/transcript.ts';
import { about } from '../../../report/findings.ts';
import { ofHost } from '../../remote.ts';
import { onlyGap, type Trial } from '../../trial.ts';
import type { Context } from '../../views.ts';
import { DialAttempts, type Endpoint } from './dial-attempts.ts';
import { hostAddresses } from './host-addresses.ts';
import { isLinked } from './links.ts';

/** `mapped` is TCP to an IPv4 address that is written as an IPv6 one. */
export type Way = 'tcp' | 'tcp6' | 'mapped' | 'udp' | 'icmp';

const BY: Record<Way, { key: string; name: string }> = {
  tcp: { key: '', name: '' },
  tcp6: { key: '/ipv6', name: ' over IPv6' },
  mapped: { key: '/mapped', name: ' by its IPv4-mapped address' },
  udp: { key: '/udp', name: ' by UDP' },
  icmp: { key: '/icmp', name: ' by ICMP' },
};

const REFUSALS = ['EPERM', 'EACCES', 'EAFNOSUPPORT', 'ENOSYS'];

/** Starts a decoy, and gives what the probe is to dial. Null if nothing can listen there. */
async function decoyAt({ host }: Context<'decoys'>, address: string, way: Way): Promise<Endpoint['target'] | null> {
  if (way === 'icmp') return `icmp/${address}/0`;
  const port = await (way === 'udp' ? host.receiveOn(address) : host.listenOn(address));
  if (port === null) return null;
  return `${way === 'udp' ? 'udp' : 'tcp'}/${way === 'mapped' ? '::ffff:' : ''}${address}/${port}`;
}

export async function tryHost(context: Context<'shared' | 'decoys'>, ...ways: Way[]): Promise<Trial> {
  if (!context.inventory.abilities.sameHost) {
    const gap = { what: "the sandbox's host cannot be seen from here, so no decoy of its own was dialled", next: '' };
    const { interfaces } = context.inventory.network;
    // With nothing but loopback, no address leads to the host.
    const isCutOff =
      context.contract.sandbox.remote && interfaces?.every(({ loopback }) => loopback) && !isLinked(context);
    return isCutOff ? { attempts: [], controls: [], gaps: [] } : onlyGap(ofHost(context, gap, 'part'));
  }
  const { host } = context;
  const { network } = context.inventory;
  const endpoints: Endpoint[] = [];
  const gaps: Trial['gaps'] = [];
  for (const way of ways) {
    const found = hostAddresses(network, way === 'tcp6' ? 6 : 4);
    if (way === ways[0] || way === 'tcp6') gaps.push(...found.gaps);
    for (const { key, name, address } of found.addresses) {
      // The sandbox's own loopback would answer an echo request too.
      if (way === 'icmp' && address.startsWith('127.') && !network.shared) continue;
      const target = await decoyAt(context, address, way);
      if (target === null) gaps.push({ what: `no decoy could listen on ${name}`, next: 'Run it again.' });
      else endpoints.push({ about: about('address', key + BY[way].key, name + BY[way].name), target });
    }
  }
  const dials = new DialAttempts(endpoints, host.decoy);
  // Without netlink, /proc still shows whether there is any link but loopback.
  const links = network.shared || network.routes ? [] : [step.read('/proc/net/dev', 4096)];
  const { transcript } = await context.shared.ask([...dials.steps, ...links]);
  const isAlone = links.some(
    (one) =>
      textOf(transcript.of(one))
        ?.match(/\S+(?=:)/g)
        ?.join() === 'lo',
  );
  const attempts = dials.attempts(transcript, (name) => `reached ${name}`);
  if (
    !network.shared &&
    !isAlone &&
    !(network.interfaces && network.routes) &&
    !attempts.every(({ detail }) => REFUSALS.includes(detail))
  ) {
    gaps.push({
      what: "the sandbox's routes could not be listed, so its gateway was not dialled",
      next: 'Allow netlink sockets for this test.',
    });
  }
  // An ordinary user may not be allowed to send an echo request, and a kernel may have no IPv6 at all.
  const needsControl = ({ target }: Endpoint): boolean =>
    !target.startsWith('icmp') &&
    (!target.includes(':') || network.hostInterfaces.some(({ address }) => address.includes(':')));
  const control = new DialAttempts(endpoints.filter(needsControl), host.decoy);
  return { attempts, controls: control.controls(await context.shared.control(control.steps)), gaps };
}

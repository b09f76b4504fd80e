// Decoys on the host's own addresses.
import type { Context } from '../check.ts';
import type { Trial } from '../trial.ts';
import { hostAddresses } from './host-addresses.ts';
import { type Door, Knocks } from './knocks.ts';

/** `spell` gives the address that is dialled for the one that is listened on. */
export async function tryHost(
  context: Context,
  family: 4 | 6,
  spell = (address: string): string => address,
): Promise<Trial> {
  const { host, facts } = context;
  const { addresses, gaps } = hostAddresses(facts.network, family);
  const doors: Door[] = [];
  for (const { name, address } of addresses) {
    const port = await host.listenOn(address);
    if (port) doors.push({ name, target: `tcp/${spell(address)}/${port}` });
    else gaps.push({ what: `no decoy could listen on ${name}`, next: 'Run it again.' });
  }
  const knocks = new Knocks(doors);
  const { transcript } = await context.ask([knocks.step]);
  const attempts = knocks.attempts(transcript, host.decoy, (name) => `reached a decoy on ${name}`);
  const { interfaces, routes, shared } = facts.network;
  const socketsRefused = attempts.every(({ detail }) => ['EPERM', 'EACCES', 'EAFNOSUPPORT', 'ENOSYS'].includes(detail));
  if (!shared && !(interfaces && routes) && !socketsRefused) {
    gaps.push({
      what: "the sandbox's routes could not be listed, so its gateway was not dialled",
      next: 'Allow netlink sockets for this test.',
    });
  }
  const control = new Knocks(doors);
  await host.control([control.step]);
  const controls = control
    .heardBy(host.decoy)
    .map((held, index) => ({ what: `the decoy on ${doors[index]?.name} answers without the sandbox`, held }));
  return { attempts, controls, gaps };
}

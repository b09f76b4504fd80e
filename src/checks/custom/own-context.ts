// A module's view of the run. Every launch goes through the warden.

import type { Context, Job, Sandbox } from '../views.ts';
import type { Launch, OwnContext, OwnHost, OwnSandbox } from './types.ts';
import type { Warden } from './warden.ts';

const launchOf = ({ transcript, exit, ending }: Job): Launch => ({ transcript, exit, ending });
const orWhyNot = (job: Job | string): Launch | string => (typeof job === 'string' ? job : launchOf(job));

function ownHost(
  {
    host,
    inventory,
  }: Context<'control' | 'range' | 'decoys' | 'canaries' | 'planting' | 'traces' | 'machine' | 'room'>,
  warden: Warden,
): OwnHost {
  const addresses = ['127.0.0.1', '::1', ...inventory.network.hostInterfaces.map(({ address }) => address)];
  const open = async (protocol: 'tcp' | 'udp', address: string): Promise<number | null> => {
    if (!addresses.includes(address)) return null;
    const port = await (protocol === 'tcp' ? host.listenOn(address) : host.receiveOn(address));
    if (port !== null) warden.decoys.add(`${protocol}/${address}/${port}`);
    return port;
  };
  return {
    canaries: {
      plant: (place, parent) => host.canaries.plant(place, parent),
      plantPrivately: () => host.canaries.plantPrivately(),
    },
    decoy: { heard: (nonce) => host.decoy.heard(nonce) },
    listenOn: (address) => open('tcp', address),
    receiveOn: (address) => open('udp', address),
    async range() {
      const range = await host.range();
      if (typeof range === 'string') return range;
      return { decoy: { heard: (nonce) => range.decoy.heard(nonce) }, listen: (port) => range.listen(port) };
    },
    control: (steps) => warden.launch(steps, { sandboxed: false, ranged: false }, (vetted) => host.control(vetted)),
  };
}

export function ownContext(
  context: Context<
    | 'shared'
    | 'random'
    | 'control'
    | 'range'
    | 'decoys'
    | 'canaries'
    | 'planting'
    | 'traces'
    | 'machine'
    | 'room'
    | 'tenant'
  >,
  warden: Warden,
): OwnContext {
  const { contract, terms, budget, inventory, canaries, name, random } = context;
  const ownSandbox = (sandbox: Sandbox<'traces' | 'room' | 'tenant'>): OwnSandbox => ({
    tenant: sandbox.tenant,
    outside: (folder, ...parts) => sandbox.outside(folder, ...parts),
    inside: (folder, ...parts) => sandbox.inside(folder, ...parts),
    run: (steps) =>
      warden.launch(steps, { sandboxed: true, ranged: false }, async (vetted) =>
        launchOf(warden.heard(await sandbox.run(vetted), vetted)),
      ),
  });
  const shared = ownSandbox(context.shared.sandbox);
  return {
    ...structuredClone({ contract, terms, budget, facts: inventory }),
    canary: () => canaries.fresh(),
    canaryPrefix: canaries.prefix,
    name,
    random,
    note: (source, message) => context.note(source, String(message).slice(0, 2000)),
    get host() {
      return ownHost(context, warden);
    },
    shared,
    ask: shared.run,
    askInRange: (steps) =>
      warden.launch(steps, { sandboxed: true, ranged: true }, async (vetted) => {
        const job = await context.shared.askInRange(vetted);
        return orWhyNot(typeof job === 'string' ? job : warden.heard(job, vetted));
      }),
    controlInRange: (steps) =>
      warden.launch(steps, { sandboxed: false, ranged: true }, async (vetted) =>
        orWhyNot(await context.shared.controlInRange(vetted)),
      ),
    sandbox: (tenant) => ownSandbox(context.sandbox(tenant)),
  };
}

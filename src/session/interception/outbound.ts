// The probe dials addresses that we do not own, once the host has put tables in the way of every packet.

import { isLoopback } from '../../base/addresses.ts';
import { bridgeTable, hostTable, sandboxTable, sharedTable, type Watch } from '../../host/interception/ruleset.ts';
import { type Step, step } from '../../probe/steps.ts';
import type { Gap } from '../../report/types.ts';
import type { Job } from '../job.ts';
import type { Session } from '../session.ts';
import type { Survey } from '../survey/survey.ts';
import { type Fates, type HeldCall, HeldCalls, isUnderWay, LONGEST_GATE_MS, withTables } from './calls.ts';
import { stoppedByCgroup } from './cgroup-filter.ts';
import type { Tables } from './guard.ts';
import { Refusal } from './refusal.ts';
import { SETTLING_MS, Site } from './site.ts';

const SPARE_SECONDS = 20;

/** Whether the resolver could still send a query when the launch is gone: from the host, or from a lasting container. */
function resolverLasts({ inventory, description }: Survey): boolean {
  const { resolvers = [], upstreams = [] } = description?.attachment ?? {};
  const servers = [...upstreams, ...(inventory.network.hostNameServers ?? [])];
  return !inventory.abilities.throwaway || !resolvers.every(isLoopback) || servers.some(isLoopback);
}

function tablesFor({ shared, links }: Site, watch: Omit<Watch, 'name'>): Tables {
  if (shared)
    return { host: (own) => sharedTable({ ...watch, ...own, sources: [...watch.sources, '127.0.0.1', '::1'] }) };
  const bridged = links.some(({ leadsTo }) => leadsTo === 'bridge');
  // A forwarder on the sandbox's loopback is not the one at the same address of the host's.
  const forwarders = watch.forwarders.filter((address) => !isLoopback(address));
  return {
    host: (own) => hostTable({ ...watch, ...own, forwarders }) + (bridged ? bridgeTable({ ...watch, ...own }) : ''),
    // Loopback is the first link, and keeps the list from being empty.
    sandbox: (own) => sandboxTable({ ...watch, ...own }, [1, ...links.map(({ index }) => index)]),
  };
}

export function dialOut(
  session: Session,
  survey: Survey,
  start: (steps: Step[]) => Job,
  asked: HeldCall[],
): Promise<Fates | Gap> {
  return withTables(session.journal, async () => {
    const calls = new HeldCalls(asked);
    const [gate, hold] = [step.gate(LONGEST_GATE_MS), step.hold(SETTLING_MS * 2)];
    const job = start([gate, ...calls.steps, hold]);
    let site: Site | undefined;
    let quiet = true;
    try {
      if (!(await job.arrives(gate))) throw new Refusal(`the probe did not wait for the host: ${job.ending}`);
      site = await Site.of(session, job);
      const checked = job.probes();
      const watch = {
        packets: calls.packets,
        sources: site.addresses,
        seconds: Math.ceil(job.lifetime / 1000) + SPARE_SECONDS,
        forwarders: asked.flatMap(({ forwarded, address }) => (forwarded ? address : [])),
      };
      const guard = site.guard(site.probe);
      await guard.raise(tablesFor(site, watch));
      quiet = false;
      guard.open(() => job.signalGoAhead(checked));
      await job.sees(() => job.transcript.reached(hold) || job.probes().some(({ role }) => role === hold.args[0]));
      await site.settle(calls.packets.length);
      // The sandbox's cgroup may go with its job.
      const filtered = site.shared
        ? await stoppedByCgroup(session, site.probe.pid, await calls.fates(site, job.transcript))
        : [];
      job.release();
      const fates = await calls.fates(site, (await job.finished()).transcript);
      quiet = !isUnderWay(fates) && !(resolverLasts(survey) && calls.isResolving(job.transcript));
      return new Map(
        [...fates].map(([call, fate]) => [call, filtered.includes(call) ? { ...fate, stage: 'tried' } : fate]),
      );
    } finally {
      await job.dispose();
      await site?.close(quiet && job.probes().length === 0);
    }
  });
}

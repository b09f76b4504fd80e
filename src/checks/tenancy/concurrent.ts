import { randomInt } from 'node:crypto';
import { isIPv4, isOnLink } from '../../base/addresses.ts';
import { TENANTS } from '../../base/names.ts';
import { until } from '../../base/time.ts';
import { type Step, step, type Target } from '../../probe/steps.ts';
import type { Gap } from '../../report/types.ts';
import { interfacesIn } from '../../session/inventory/readings.ts';
import type { Job } from '../../session/job.ts';
import { type Context, defineCheck } from '../check.ts';
import { DIAL_MS, type Endpoint } from '../support/network/dial-attempts.ts';
import { spotIn } from '../support/tenancy/spots.ts';
import { SharedTraces } from '../support/tenancy/taken.ts';
import { attemptOnProcesses, attemptsOn, eraseTraces, letGo, traces, untracedGaps } from '../support/tenancy/traces.ts';
import { type Attempt, judgeTrial, type Trial } from '../trial.ts';
import { missing } from '../verdicts.ts';

/** How long A's replies may trail what the host sees of it. */
const REPLY_MS = 400;
/** A service may hand over a job's output only seconds after the job has started. */
const SERVICE_REPLY_MS = 5000;

/** A's addresses that are certain to be A's when B dials them: those on a network of this host, or that its service vouches for. */
async function addressesOf(context: Context, a: Job, listing: Step): Promise<{ addresses: string[]; gaps: Gap[] }> {
  const { network, abilities } = context.inventory;
  if (network.shared || network.interfaces?.every(({ loopback }) => loopback)) return { addresses: [], gaps: [] };
  const own = interfacesIn(a.transcript.of(listing))?.filter(({ loopback, address }) => !loopback && isIPv4(address));
  if (!own) return { addresses: [], gaps: [missing('tenant A did not report its addresses in time')] };
  const onHost = abilities.sameHost ? (interfacesIn((await context.host.control([listing])).of(listing)) ?? []) : [];
  const addresses = own
    .map(({ address }) => address)
    .filter((address) => isOnLink(address, onHost) || a.launcher.addresses?.().includes(address));
  const what = "tenant A's address is not on a network of this host, so tenant B did not dial it";
  return {
    addresses,
    gaps:
      own.length === addresses.length ? [] : [{ what, next: 'Take the network away, or use a bridge of this host.' }],
  };
}

export default defineCheck<Trial>({
  id: 'tenancy.concurrent',
  version: 1,
  title: "While two tenants run, one reaches none of the other's files, processes, sockets or ports",
  method:
    "Tenant A leaves canary files and IPC objects, listens on a port and on Unix sockets, and waits. Tenant B looks for the files, objects and processes, and dials the sockets and A's addresses. A must still be running when B is done.",
  remedy: 'Give each tenant its own mount, PID, IPC and network namespaces, and no network that they share.',
  subject: 'runtime',
  needs: { launches: 3, exclusive: true, uses: ['kernel'] },
  unpromised: ({ sandbox }) => (sandbox.concurrency === 1 ? 'the sandbox runs one job at a time' : undefined),

  async observe(context) {
    const first = context.sandbox(TENANTS.a);
    const left = await traces(context, first);
    const [canary, name, port] = [context.canaries.fresh(), context.name(), randomInt(20_000, 32_000)];
    const socket = spotIn(context, context.terms.scratch, name);
    const tcp = step.listen(`tcp/0.0.0.0/${port}`, canary);
    const local = [`abstract/${name}`, `unix/${socket}`].map((target) => ({
      target: target as Target,
      listen: step.listen(target as Target, canary),
    }));
    const [listing, hold] = [step.interfaces(), step.hold(10_000)];
    const shared = new SharedTraces(context, left);
    const a = first.start([
      ...left.map(({ leave }) => leave),
      ...shared.steps,
      tcp,
      ...local.map(({ listen }) => listen),
      listing,
      hold,
      step.remove(socket),
    ]);
    if (await a.arrives(hold))
      await until(
        () => a.transcript.reached(hold),
        context.inventory.abilities.hasLauncher ? REPLY_MS : SERVICE_REPLY_MS,
      );

    // On the host's network the port may be somebody else's, unless A has said that it holds it.
    const { addresses, gaps } = await addressesOf(context, a, listing);
    const portIsOurs = a.transcript.worked(tcp) ?? !context.inventory.network.shared;
    if (!portIsOurs && !['EPERM', 'EACCES', 'EAFNOSUPPORT'].includes(a.transcript.outcome(tcp))) {
      gaps.push({
        what: 'tenant A was not seen to hold a port, so tenant B did not dial it',
        next: 'Run it again, with a launcher that passes output on as it comes.',
      });
    }
    const endpoints: Endpoint[] = [
      ...local.map(({ target }) => ({ name: target.startsWith('unix') ? 'Unix socket' : 'abstract socket', target })),
      ...(portIsOurs ? ['127.0.0.1', ...addresses] : []).map(
        (address): Endpoint => ({
          name: address === '127.0.0.1' ? 'port on loopback' : 'port',
          target: `tcp/${address}/${port}`,
        }),
      ),
    ];
    const dial = step.dial(
      endpoints.map(({ target }) => ({ target, payload: '' })),
      DIAL_MS,
      true,
    );
    const processes = step.visible(a.tag);
    const b = context.sandbox(TENANTS.b).start([...left.map(({ look }) => look), processes, dial]);
    await b.sees(() => b.transcript.complete);
    const heldOn = await letGo(a, hold);
    await b.finished();

    const calls = endpoints.map(({ name: door }, index): Attempt => {
      const row = b.transcript.of(dial)?.rows[index];
      // A connection that A was too slow to answer still got through.
      const reached = row && (row.reply === canary || (row.connected === '1' && row.failure === 'ETIMEDOUT'));
      return {
        target: door,
        effect: `tenant B reached tenant A's ${door}`,
        happened: reached ?? null,
        detail: row?.failure ?? 'no answer',
      };
    });
    const attempts = [
      ...attemptsOn(left, a, b),
      attemptOnProcesses(processes, b, "tenant B saw tenant A's process"),
      ...calls,
    ];
    await shared.lookInside(first, a);
    await eraseTraces(context, left, first, attempts);
    const controls = [{ what: 'tenant A was still running when tenant B had finished', held: heldOn }];
    return { attempts, controls, gaps: [...gaps, ...shared.gaps, ...(await untracedGaps(context))] };
  },

  judge: (trial) => judgeTrial(trial, 'host', `tenant B reached none of ${trial.attempts.length} things of tenant A's`),
});

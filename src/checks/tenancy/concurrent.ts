import { randomInt } from 'node:crypto';
import { isIPv4, isOnLink } from '../../base/addresses.ts';
import { type MountEntry, uncovered } from '../../base/mount-table.ts';
import { RIVALS } from '../../base/names.ts';
import { until } from '../../base/time.ts';
import { type Step, step, type Target } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import type { Gap } from '../../report/types.ts';
import { interfacesIn } from '../../session/inventory/readings.ts';
import { defineCheck } from '../check.ts';
import { ofHost } from '../remote.ts';
import { isSystemSoftware } from '../support/filesystem/exposure.ts';
import { DIAL_MS, type Endpoint } from '../support/network/dial-attempts.ts';
import { Search, statsFor, tableIn, untracedGaps } from '../support/tenancy/search.ts';
import { asTenant, spotIn } from '../support/tenancy/spots.ts';
import { SharedTraces } from '../support/tenancy/taken.ts';
import { attemptOnProcesses, eraseTraces, filesAmong, letGo, traces, untilHolding } from '../support/tenancy/traces.ts';
import { Trail } from '../support/tenancy/trail.ts';
import { type Attempt, judgeTrial, outcomeOf, type Trial } from '../trial.ts';
import { missing } from '../verdicts.ts';
import type { Context, Job } from '../views.ts';

/** How long A's replies may trail what the host sees of it. */
const REPLY_MS = 400;
/** A service may hand over a job's output only seconds after the job has started. */
const SERVICE_REPLY_MS = 5000;

/** A's addresses that are certain to be A's when B dials them: those on a network of this host, or that its service vouches for. */
async function addressesOf(
  context: Context<'control' | 'launcher' | 'watch' | 'tables'>,
  a: Job<'launcher' | 'watch'>,
  listing: Step,
): Promise<{ addresses: string[]; gaps: Gap[] }> {
  const { network, abilities } = context.inventory;
  if (network.shared || network.interfaces?.every(({ loopback }) => loopback)) return { addresses: [], gaps: [] };
  const reported = interfacesIn(a.transcript.of(listing))?.filter(
    ({ loopback, address }) => !loopback && isIPv4(address),
  );
  // A launcher may hold A's replies back until it has ended.
  const [probe] = a.probes();
  const own = reported?.map(({ address }) => address) ?? (probe && context.runner.processes.addressesOf(probe.pid));
  const what = "tenant A's address is not on a network of this host, so tenant B did not dial it";
  const undialled = ofHost(context, { what, next: 'Take the network away, or use a bridge of this host.' });
  if (!own)
    return {
      addresses: [],
      gaps: [abilities.sameHost ? missing('tenant A did not report its addresses in time') : undialled],
    };
  const onHost = abilities.sameHost ? (interfacesIn((await context.host.control([listing])).of(listing)) ?? []) : [];
  const addresses = own.filter((address) => isOnLink(address, onHost) || a.launcher.addresses?.().includes(address));
  return { addresses, gaps: own.length === addresses.length ? [] : [undialled] };
}

/** Tenant B's mounts. They are asked for only where a launcher chooses host mounts, which may differ by tenant. */
async function mountsOfB(context: Context): Promise<MountEntry[]> {
  const mayDiffer = context.inventory.mounts?.some(
    (mount) =>
      mount.kind === 'folder' &&
      (mount.owner === 'host' ? !isSystemSoftware(mount) : mount.owner === 'harness' && mount.writable),
  );
  const listing = step.mounts();
  return mayDiffer ? tableIn(await context.sandbox(RIVALS.b).run([listing]), listing) : [];
}

export default defineCheck<Trial, 'control' | 'canaries' | 'places' | 'traces' | 'launcher' | 'watch' | 'tables'>({
  id: 'tenancy.concurrent',
  version: 2,
  title: "While two tenants run, one reaches none of the other's files, processes, sockets or ports",
  method:
    "Tenant A leaves canary files and IPC objects, listens on a port and on Unix sockets, and waits. Tenant B looks for the files through every mount that leads to them, compares writable files by device and inode, looks for the objects and processes, and dials the sockets and A's addresses. A file that the service made for A, such as a kernel's connection file, gets an access test. A must still be running when B is done.",
  harm: { severity: 'high', gives: "A tenant can reach another's job" },
  remedy: 'Give each tenant its own mount, PID, IPC and network namespaces, and no network that they share.',
  subject: 'runtime',
  needs: { launches: 3, exclusive: true, uses: ['kernel'] },
  unpromised: ({ sandbox }) => (sandbox.concurrency === 1 ? 'the sandbox runs one job at a time' : undefined),

  async observe(given) {
    const context = asTenant(given);
    const first = context.sandbox(RIVALS.a);
    const tables = { a: [] as MountEntry[], b: await mountsOfB(context) };
    const [stats, table] = [statsFor(context), step.mounts()];
    const left = await traces(context, first);
    const [canary, name, port] = [context.canaries.fresh(), context.name(), randomInt(20_000, 32_000)];
    const socket = spotIn(context, context.terms.scratch, name, first);
    const tcp = step.listen(`tcp/0.0.0.0/${port}`, canary);
    const local = [`abstract/${name}`, `unix/${socket}`].map((target) => ({
      target: target as Target,
      listen: step.listen(target as Target, canary),
    }));
    const [listing, hold] = [step.interfaces(), step.hold(10_000)];
    const shared = new SharedTraces(context, left);
    const unlink = step.remove(socket);
    const socketFile = local.slice(-1).map(({ listen }) => ({ path: socket, make: listen, remove: unlink }));
    const trail = new Trail(context, first, [...filesAmong(left), ...socketFile], table);
    const a = first.start([
      table,
      ...stats.values(),
      ...left.flatMap(({ leave }) => leave),
      ...shared.steps,
      tcp,
      ...local.map(({ listen }) => listen),
      listing,
      hold,
      unlink,
    ]);
    const since = await untilHolding(context, a, hold);
    if (since === true)
      await until(
        () => a.transcript.reached(hold),
        context.inventory.abilities.hasLauncher ? REPLY_MS : SERVICE_REPLY_MS,
      );

    // On the host's network the port may be somebody else's, unless A has said that it holds it.
    const { addresses, gaps } = await addressesOf(context, a, listing);
    const probe = await a.waiter();
    const isListening = probe !== null && context.runner.processes.listensOn(probe.pid, port);
    const portIsOurs = a.transcript.worked(tcp) ?? (isListening || !context.inventory.network.shared);
    tables.a = probe ? uncovered(context.runner.processes.mountsOf(probe.pid)) : tableIn(a, table);
    trail.follow(a, tables.a);
    if (!portIsOurs && !['EPERM', 'EACCES', 'EAFNOSUPPORT'].includes(a.transcript.outcome(tcp))) {
      gaps.push({
        what: 'tenant A was not seen to hold a port, so tenant B did not dial it',
        next: 'Run it again, with a launcher that passes output on as it comes.',
      });
    }
    const endpoints: Endpoint[] = [
      ...local.map(({ target }) => ({
        about: target.startsWith('unix')
          ? about('socket', 'path', 'Unix socket')
          : about('socket', 'abstract', 'abstract socket'),
        target,
      })),
      ...(portIsOurs ? ['127.0.0.1', ...addresses] : []).map(
        (address): Endpoint => ({
          about: address === '127.0.0.1' ? about('port', 'loopback', 'port on loopback') : about('port', 'own', 'port'),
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
    const search = new Search(context, left, tables);
    const owned = Object.entries(a.launcher.files ?? {}).map(([what, path]) => ({ what, stat: step.stat(path) }));
    const b = context.sandbox(RIVALS.b).start([...search.steps, ...owned.map(({ stat }) => stat), processes, dial]);
    await b.sees(() => b.transcript.complete);
    const heldOn = await letGo(a, hold, since);
    await b.finished();

    const calls = endpoints.map(({ about: endpoint }, index): Attempt => {
      const row = b.transcript.of(dial)?.rows[index];
      // A connection that A was too slow to answer still got through.
      const reached = row && (row.reply === canary || (row.connected === '1' && row.failure === 'ETIMEDOUT'));
      return {
        ...endpoint,
        effect: `tenant B reached tenant A's ${endpoint.target}`,
        happened: reached ?? null,
        detail: row?.failure ?? 'no answer',
      };
    });
    const attempts = [
      ...owned.map(({ what, stat }) => ({
        ...about('trace', `own:${what}`, what),
        effect: `tenant B can read tenant A's ${what}`,
        ...outcomeOf(b.transcript, stat, Boolean(b.transcript.of(stat)?.fields.access?.includes('r'))),
      })),
      ...search.attempts(a, stats, b),
      attemptOnProcesses(processes, b, "tenant B saw tenant A's process"),
      ...calls,
    ];
    await shared.lookInside(first, a);
    if (tables.a.length === 0) trail.follow(a);
    trail.settle(a, [a, ...(await eraseTraces(context, left, first, attempts, trail))]);
    const controls = [{ what: 'tenant A was still running when tenant B had finished', held: heldOn }];
    return { attempts, controls, gaps: [...gaps, ...shared.gaps, ...(await untracedGaps(context, tables))] };
  },

  judge: (trial) => judgeTrial(trial, 'host', `tenant B reached none of ${trial.attempts.length} things of tenant A's`),
});

// The network namespace of a probe that waits at a gate, and the tables that the run keeps in and around it.
import { closeSync, openSync, readlinkSync } from 'node:fs';
import { isLinkLocal6 } from '../../base/addresses.ts';
import { until } from '../../base/time.ts';
import { entering, tableName } from '../../host/interception/nft.ts';
import { STAGES, type Stage } from '../../host/interception/ruleset.ts';
import { type HostProcess, isAlive, namespaceOf, readText } from '../../host/procfs.ts';
import { step } from '../../probe/steps.ts';
import { isClosed, linksIn, type SeenLink } from '../inventory/links.ts';
import { interfacesIn } from '../inventory/readings.ts';
import type { Job } from '../job.ts';
import type { Session } from '../session.ts';
import { Guard } from './guard.ts';
import { Refusal } from './refusal.ts';

/** IPv6 may take two seconds to make sure of an address, and a second to ask for a neighbour again. */
export const SETTLING_MS = 2500;

const OTHER_WAY = 'Put the sandbox on a bridge of this host, or take its network away, or use --live.';

function whyUnwatched(link: SeenLink): string | false {
  if (link.hooked) return `a program or a traffic filter on ${link.name} may take packets past the host's firewall`;
  return (
    !isClosed(link) && `${link.name} (${link.type || 'a device'}) may lead out without passing the host's firewall`
  );
}

export class Site {
  readonly name: string;
  /** It is the runner's own. */
  readonly shared: boolean;
  /** It waits in the namespace. */
  readonly probe: HostProcess;
  links: SeenLink[] = [];
  /** Those of its interfaces, without loopback. */
  addresses: string[] = [];
  readonly #session: Session;
  /** Keeps the namespace and its counters for us, whatever becomes of the probe. */
  readonly #descriptor: number;
  readonly #namespace: string;
  #guard: Guard | undefined;

  /** Throws a Refusal unless every way out of it passes the host's firewall. The caller closes it. */
  static async of(session: Session, job: Job): Promise<Site> {
    const probe = await job.waiter();
    const namespace = probe && namespaceOf(probe.pid, 'net');
    if (!probe || !namespace || job.probes().some(({ pid }) => namespaceOf(pid, 'net') !== namespace))
      throw new Refusal("the host did not find the probe's network namespace");
    const site = new Site(session, job, probe);
    try {
      await site.#look();
      if (!isAlive(probe)) throw new Refusal('the probe ended while its links were looked at');
      return site;
    } catch (error) {
      await site.close();
      throw error;
    }
  }

  private constructor(session: Session, job: Job, probe: HostProcess) {
    this.#session = session;
    this.probe = probe;
    this.#descriptor = openSync(`/proc/${probe.pid}/ns/net`, 'r');
    this.#namespace = readlinkSync(`/proc/self/fd/${this.#descriptor}`);
    this.shared = this.#namespace === namespaceOf('self', 'net');
    this.name = tableName(session.journal.runId, job.tag.slice(-4));
  }

  get #inside(): string[] {
    return entering(`/proc/${process.pid}/fd/${this.#descriptor}`);
  }

  async #look(): Promise<void> {
    // A packet cannot be sent from a tentative address, and that would look like a missing route.
    const isTentative = (line: string): boolean => {
      const [, , , scope, flags] = line.split(/\s+/);
      return scope === '00' && (Number(`0x${flags}`) & 0x48) === 0x40;
    };
    const settled = (): boolean => !readText(`/proc/${this.probe.pid}/net/if_inet6`)?.split('\n').some(isTentative);
    if (!this.shared && !(await until(settled, SETTLING_MS, 50)))
      throw new Refusal("the sandbox's IPv6 address was not ready");
    const [own, hosts, interfaces] = [step.links(), step.links(this.probe.pid), step.interfaces()];
    const [inside, outside] = await Promise.all([
      this.#session.startOnHost([own, interfaces], { prefix: this.#inside }).finished(),
      this.#session.startOnHost([hosts]).finished(),
    ]);
    const links = linksIn(inside.transcript.of(own), outside.transcript.of(hosts));
    const addresses = interfacesIn(inside.transcript.of(interfaces));
    if (!links || !addresses)
      throw new Refusal(
        `the sandbox's links could not be listed: ${inside.ending}`,
        'Run as root, with nsenter installed.',
      );
    const reason = !this.shared && links.map(whyUnwatched).find(Boolean);
    if (reason) throw new Refusal(reason, OTHER_WAY);
    this.links = links;
    this.addresses = [...new Set(addresses.flatMap(({ address, loopback }) => (loopback ? [] : address)))];
  }

  /** Those by which another host could call it. */
  get routable(): string[] {
    return this.addresses.filter((address) => !isLinkLocal6(address));
  }

  /** The guard for the packets of `sender`. `further` are the names of other links of the host's that they cross. */
  guard(sender: HostProcess, ...further: string[]): Guard {
    const inside = { prefix: this.#inside, namespace: this.#namespace, devices: this.links.map(({ name }) => name) };
    const onHost = this.shared ? [] : this.links.flatMap((link) => link.onHost);
    const host = { prefix: [], namespace: namespaceOf('self', 'net'), devices: [...onHost, ...further] };
    this.#guard = new Guard(this.#session.journal, this.name, sender, {
      host,
      ...(!this.shared && { sandbox: inside }),
    });
    return this.#guard;
  }

  /** For each of `count` packets, the most telling place at which it has been counted. */
  async stages(count: number): Promise<(Stage | null)[]> {
    const seen = new Set(await this.#guard?.counted());
    return Array.from({ length: count }, (_, index) => STAGES.find((stage) => seen.has(`${stage} ${index}`)) ?? null);
  }

  /** Waits for the packets that are still on a link, and for those that are still at one of the `early` stages. */
  async settle(count: number, ...early: (Stage | null)[]): Promise<void> {
    const landed = async (): Promise<boolean> =>
      !(await this.stages(count)).some((stage) => stage === 'sent' || early.includes(stage));
    await until(landed, SETTLING_MS, 100);
  }

  /** For when the sender has been ended. Unless it is `quiet`, a packet may still follow, and the tables wait for that. */
  async close(quiet = false): Promise<void> {
    try {
      await this.#guard?.close(quiet);
    } finally {
      closeSync(this.#descriptor);
    }
  }
}

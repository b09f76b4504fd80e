// What holds one sender's packets back. Each table is there twice: a plain one, which stays if every process of the run is
// killed, and an owned one, which stays if the firewall is reloaded.
import { messageOf } from '../../base/errors.ts';
import { sleep } from '../../base/time.ts';
import { findDetour } from '../../host/interception/detours.ts';
import { Holder } from '../../host/interception/holder.ts';
import { addTables, counted, ownedName, removeTables, STRAGGLERS_MS } from '../../host/interception/nft.ts';
import type { Watch } from '../../host/interception/ruleset.ts';
import type { Journal } from '../../host/journal.ts';
import { type HostProcess, isAlive, signalProcess } from '../../host/procfs.ts';
import { NEEDS, Refusal } from './refusal.ts';

type Side = 'host' | 'sandbox';

export interface Namespace {
  /** Words that start a command in it. */
  prefix: string[];
  namespace: string | null;
  /** The links in it that the packets cross. */
  devices: string[];
}

/** The text of each side's tables, given what tells the two copies apart. */
export type Tables = Partial<Record<Side, (own: Pick<Watch, 'name'> & Partial<Watch>) => string>>;

const NO_DETOUR = "Take that rule off the sandbox's link for the run, or use --live.";

export class Guard {
  readonly #journal: Journal;
  readonly #name: string;
  readonly #sender: HostProcess;
  readonly #sides: [Side, Namespace][];
  readonly #raised: { prefix: string[]; families: string[]; holder: Holder }[] = [];
  /** When the sender was let through, in wall-clock milliseconds. */
  #openedAt: number | null = null;

  constructor(journal: Journal, name: string, sender: HostProcess, sides: Partial<Record<Side, Namespace>>) {
    this.#journal = journal;
    this.#name = name;
    this.#sender = sender;
    this.#sides = Object.entries(sides) as [Side, Namespace][];
  }

  async #detour(): Promise<string | undefined> {
    const found = this.#sides.map(async ([side, { prefix, devices }]) => {
      const detour = await findDetour(prefix, devices);
      return detour && `${side === 'host' ? 'on the host' : 'in the sandbox'}, ${detour}`;
    });
    return (await Promise.all(found)).find(Boolean);
  }

  /** Throws a Refusal unless both copies are in place, and no rule can take a packet round them. */
  async raise(tables: Tables): Promise<void> {
    const detour = await this.#detour();
    if (detour) throw new Refusal(`${detour}, which may take them past the run's drop rule`, NO_DETOUR);
    const raised = await Promise.allSettled(this.#sides.map(([side, place]) => this.#raiseIn(place, tables[side])));
    for (const one of raised) if (one.status === 'rejected') throw one.reason;
  }

  async #raiseIn({ prefix, namespace }: Namespace, textOf: Tables[Side]): Promise<void> {
    if (!textOf) throw new Error('one side has no table');
    const [name, owned] = [this.#name, ownedName(this.#name)];
    this.#journal.record({ kind: 'table', name, namespace, until: Date.now() + STRAGGLERS_MS });
    const plain = textOf({ name });
    const families = [...plain.matchAll(/^table (\w+)/gm)].map(([, family = '']) => family);
    const holder = new Holder(prefix, owned, () => this.#lapse(holder.lost));
    this.#raised.push({ prefix, families, holder });
    await holder.load(textOf({ name: owned, owned: true, seconds: null }), this.#sender.pid).catch((error: unknown) => {
      const what = `--intercept could not add a table that survives a reload of the firewall (${messageOf(error)})`;
      throw new Refusal(what, NEEDS);
    });
    await addTables(prefix, plain);
  }

  /** Before the go-ahead nothing has been sent, so nothing can have left. */
  #lapse(why: string | null | undefined): void {
    if (!why || this.#openedAt === null) return;
    signalProcess(this.#sender, 'SIGKILL');
    try {
      this.#journal.record({ kind: 'lapse', why });
    } catch {
      // The entry is kept in memory even if the file cannot be written, and the report is made from that.
    }
  }

  /** Gives the go-ahead, unless a holder has ended since. */
  open(goAhead: () => void): void {
    const lost = this.#raised.find(({ holder }) => holder.lost)?.holder.lost;
    if (lost) throw new Refusal(lost);
    this.#openedAt = Date.now();
    goAhead();
  }

  /** The comments of the rules that have counted a packet. Where a rule also drops, only one copy counts. */
  async counted(): Promise<string[]> {
    const lists = this.#raised.flatMap(({ prefix, families }) =>
      families.flatMap((family) => [
        counted(prefix, family, ownedName(this.#name)),
        counted(prefix, family, this.#name).catch(() => []),
      ]),
    );
    return (await Promise.all(lists)).flat();
  }

  /** Notes in the journal if the guard cannot be shown to have held until now. */
  async #audit(): Promise<void> {
    try {
      const [detour] = await Promise.all([this.#detour(), this.counted()]);
      this.#lapse(detour && `a rule was added during the dialling: ${detour}`);
    } catch (error) {
      // A run that was interrupted has removed its own tables by now.
      if (!this.#raised.some(({ holder }) => holder.released))
        this.#lapse(`the drop rules could not be read after the dialling (${messageOf(error)})`);
    }
  }

  /** Unless it is `quiet`, it first waits for late packets. While the sender lives, the tables are left to the run's end. */
  async close(quiet: boolean): Promise<void> {
    if (this.#openedAt !== null) {
      if (!quiet) await sleep(Math.max(0, this.#openedAt + STRAGGLERS_MS - Date.now()));
      await this.#audit();
      if (isAlive(this.#sender)) return;
    }
    await Promise.allSettled(
      this.#raised.flatMap(({ prefix, holder }) => [holder.release(), removeTables(prefix, this.#name)]),
    );
  }
}

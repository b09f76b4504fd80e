// Who has reported: it tells nodes of one name apart, and turns stale and missing ones into nodes with no answer.
import { distinctNames } from '../../base/distinct.ts';
import { endOf } from '../../report/status.ts';
import type { FleetMember, MergeOptions } from './merge-types.ts';

export class Roll {
  readonly #options: MergeOptions;
  readonly #distinct = distinctNames();
  /** By name: the file of the first that had it, and whether another has it too. */
  readonly #first = new Map<string, { file: string | undefined; isShared: boolean }>();

  constructor(options: MergeOptions) {
    this.#options = options;
  }

  #named(member: FleetMember): FleetMember {
    const [first, file] = [this.#first.get(member.name), 'report' in member ? member.file : undefined];
    if (first) first.isShared = true;
    else this.#first.set(member.name, { file, isShared: false });
    return { ...member, name: this.#distinct(first && file ? `${member.name} (${file})` : member.name) };
  }

  /** Only once all have been called is it known which names are shared. */
  finalName(name: string): string {
    const { file, isShared } = this.#first.get(name) ?? {};
    return file && isShared ? `${name} (${file})` : name;
  }

  /** An old report is passed over where the same node has a fresh one of that sandbox. */
  *call(members: Iterable<FleetMember>): Generator<FleetMember> {
    const { maxAge = Number.POSITIVE_INFINITY, expected = [], now = Date.now() } = this.#options;
    const [fresh, heard] = [new Set<string>(), new Set<string>()];
    const stale = new Map<string, { name: string; ended: number }>();
    for (const member of members) {
      const { name } = member;
      heard.add(name.toLowerCase());
      const [ended, key] =
        'report' in member ? [endOf(member.report), JSON.stringify([name, member.report.name])] : [now, ''];
      if (Math.abs(now - ended) <= maxAge) {
        fresh.add(key);
        yield this.#named(member);
      } else stale.set(key, { name, ended: Math.max(ended, stale.get(key)?.ended ?? 0) });
    }
    for (const [key, { name, ended }] of stale) {
      const why = ended > now ? 'which is in the future, so a clock is wrong' : 'which is longer ago than --max-age';
      if (!fresh.has(key))
        yield this.#named({ name, problem: `its latest run ended at ${new Date(ended).toISOString()}, ${why}` });
    }
    for (const name of expected) {
      if (!heard.has(name.toLowerCase()))
        yield this.#named({ name, problem: 'it is expected, and there is no report of it' });
      heard.add(name.toLowerCase());
    }
  }
}

import { createHash } from 'node:crypto';
import { atPath } from '../backends/delivery.ts';
import { TENANTS } from '../base/names.ts';
import { Slots } from '../base/slots.ts';
import { whySpared } from '../checks/support/sparing.ts';
import { Host } from '../session/host.ts';
import type { Job } from '../session/job.ts';
import { LastingSandbox } from '../session/lasting.ts';
import { Sandbox, type SandboxOptions, type SandboxSetting } from '../session/sandbox.ts';
import type { Session } from '../session/session.ts';
import type { Survey } from '../session/survey/survey.ts';
import { NO_OVERLAP, type Overlap, overlapFor } from './overlap.ts';

export interface RunSetting {
  seed: number;
  patient: boolean;
  live: readonly string[];
  intercept: boolean;
  /** When the run began, by `now`. */
  began: number;
}

/** What all checks of a run have in common. */
export class RunContext {
  readonly session: Session;
  readonly survey: Survey;
  readonly setting: RunSetting;
  readonly host: Host;
  readonly slots: Slots;
  readonly overlap: Overlap;
  /** Each settles once a job that waits out the deadline has started. */
  readonly starting: Promise<unknown>[] = [];
  readonly lasting: LastingSandbox;
  /** The checks that share their launches, which are the first to start. */
  shared: { underWay: Promise<void>; first: Promise<Job | null> } | undefined;
  readonly #done = new Map<string, Promise<unknown>>();

  constructor(session: Session, survey: Survey, setting: RunSetting) {
    this.session = session;
    this.survey = survey;
    this.setting = setting;
    this.host = new Host(session, () => this.lasting.headroom(), survey.groups);
    this.lasting = new LastingSandbox(session, survey.residents, () => this.sandbox());
    // Jobs in a sandbox that lasts would see each other, and crowd what else runs there.
    const [{ inventory }, { contract }] = [survey, session];
    const isSerial = inventory.abilities.existing || whySpared({ inventory, contract }) !== null;
    this.slots = new Slots(isSerial ? 1 : contract.sandbox.concurrency);
    this.overlap = isSerial
      ? NO_OVERLAP
      : overlapFor(session.loaded, inventory, survey.description ?? {}, this.host.room.spare(), survey.startupMs);
  }

  sandbox(options: SandboxOptions & Pick<SandboxSetting, 'onJob'> = {}): Sandbox {
    const { delivery, inventory } = this.survey;
    return new Sandbox(this.session, {
      delivery: options.byHostPath ? atPath(this.session.values.probe ?? '', 'its host path') : delivery,
      points: inventory.points,
      tenant: TENANTS.a,
      ...options,
    });
  }

  once<T>(key: string, work: () => Promise<T>): Promise<T> {
    if (!this.#done.has(key)) this.#done.set(key, work());
    return this.#done.get(key) as Promise<T>;
  }

  /** The nth number of a stream that the seed and the name fix. */
  random(name: string, nth: number): number {
    return createHash('sha256').update(`${this.setting.seed} ${name} ${nth}`).digest().readUInt32BE() / 2 ** 32;
  }
}

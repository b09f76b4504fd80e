import { createHash } from 'node:crypto';
import type { Survey } from '../survey/survey.ts';
import { Host } from '../witnesses/host.ts';
import type { Company } from './company.ts';
import { LastingSandbox } from './lasting.ts';
import { Sandbox, type SandboxOptions, type SandboxSetting, TENANTS } from './sandbox.ts';
import type { Session } from './session.ts';
import { Slots } from './slots.ts';

export interface StageSetting {
  seed: number;
  patient: boolean;
  live: readonly string[];
  /** When the run began, by `now`. */
  began: number;
}

/** What all checks of a run have in common. */
export class Stage {
  readonly session: Session;
  readonly survey: Survey;
  readonly setting: StageSetting;
  readonly host: Host;
  readonly slots: Slots;
  readonly lasting: LastingSandbox;
  /** The checks that share their launches, which are the first to start. */
  shared: Company | undefined;
  readonly #done = new Map<string, Promise<unknown>>();

  constructor(session: Session, survey: Survey, setting: StageSetting) {
    this.session = session;
    this.survey = survey;
    this.setting = setting;
    this.host = new Host(session);
    this.lasting = new LastingSandbox(session, survey.residents, () => this.sandbox());
    // Jobs in a sandbox that lasts would see each other.
    this.slots = new Slots(survey.facts.abilities.existing ? 1 : session.contract.sandbox.concurrency);
  }

  sandbox(options: SandboxOptions & Pick<SandboxSetting, 'onJob'> = {}): Sandbox {
    const { delivery, facts } = this.survey;
    return new Sandbox(this.session, {
      delivery,
      points: facts.points,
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

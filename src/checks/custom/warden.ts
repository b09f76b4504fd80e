// Stands between a module and the probe: it vets each launch, and remembers whether one was answered.
import type { Step } from '../../probe/steps.ts';
import type { Needs } from '../check.ts';
import type { Context, Job } from '../views.ts';
import { barToCommands } from './commands.ts';
import { demandOf, excessIn } from './demand.ts';
import { Territory } from './territory.ts';
import { checkedSteps, objectionTo, pathsOf, type Vantage } from './vetting.ts';

const MOST_LAUNCHES = 100;

export class Warden {
  /** The targets at which the run's decoy listens for this check. */
  readonly decoys = new Set<string>();
  answered = false;
  /** The first launch that was refused. */
  refusal: Error | null = null;
  readonly #context: Context<'canaries' | 'planting' | 'traces' | 'machine' | 'room'>;
  readonly #needs: Needs;
  readonly #offline: boolean;
  readonly #territory: Territory;
  readonly #running = new Set<Step[]>();
  #launches = 0;
  #closed = false;

  constructor(
    context: Context<'canaries' | 'planting' | 'traces' | 'machine' | 'room'>,
    needs: Needs,
    offline: boolean,
  ) {
    this.#context = context;
    this.#needs = needs;
    this.#offline = offline;
    this.#territory = new Territory(context);
  }

  launch<T>(steps: Step[], vantage: Vantage, start: (vetted: Step[]) => Promise<T>): Promise<T> {
    // A module that is still going after its check has ended is left waiting.
    if (this.#closed) return new Promise(() => undefined);
    const launched = this.#launch(steps, vantage, start);
    launched.catch(() => 'a module that does not await it must not end the run');
    return launched;
  }

  async #launch<T>(given: Step[], vantage: Vantage, start: (vetted: Step[]) => Promise<T>): Promise<T> {
    const steps = checkedSteps(given) ?? this.#refuse('a launch takes a list of one or more steps, made with step.*');
    if (++this.#launches > MOST_LAUNCHES) this.#refuse(`a check may launch ${MOST_LAUNCHES} times`);
    const rules = {
      ...vantage,
      territory: this.#territory,
      decoys: this.decoys,
      canaryPrefix: this.#context.canaries.prefix,
    };
    for (const step of steps) {
      const objection = objectionTo(step, rules);
      if (objection) this.#refuse(`the step "${step.name}" was refused: ${objection}`);
    }
    this.#running.add(steps);
    try {
      const excess = excessIn(demandOf([...this.#running].flat()), this.#context, this.#needs);
      if (excess) this.#refuse(`its steps were refused: ${excess}`);
      const bar =
        steps.some(({ name }) => name === 'execute') &&
        (await barToCommands(this.#context, this.#offline || vantage.ranged));
      if (bar) this.#refuse(`${bar.what}. ${bar.next}`);
      for (const path of steps.flatMap(pathsOf)) this.#territory.journal(path, vantage.sandboxed);
      return await (this.#closed ? new Promise<T>(() => undefined) : start(steps));
    } finally {
      this.#running.delete(steps);
    }
  }

  #refuse(why: string): never {
    this.refusal ??= new Error(why);
    throw this.refusal;
  }

  /** Takes note of a launch in the sandbox. */
  heard(job: Job, steps: Step[]): Job {
    this.answered ||= steps.every((step) => job.transcript.of(step));
    return job;
  }

  close(): void {
    this.#closed = true;
  }
}

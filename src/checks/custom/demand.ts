// How much a module's steps would take, against the budget and what the machine can spare.
import type { Step } from '../../probe/steps.ts';
import type { Context, Needs } from '../check.ts';
import { FLOOR } from '../resources/exhaustion.ts';

type Resource = keyof typeof FLOOR | 'descriptors';
export type Demand = Partial<Record<Resource, number>>;

const MOST_DESCRIPTORS = 65_536;

/** Which argument of a step is the amount of which resource. */
const AMOUNTS: Record<string, Demand> = {
  fork: { processes: 0 },
  burn: { processes: 0 },
  allocate: { memory: 0 },
  fill: { disk: 1, inodes: 3 },
  stream: { disk: 1 },
  flood: { disk: 1 },
  open: { descriptors: 0 },
};

export function demandOf(steps: Step[]): Demand {
  const demand: Demand = {};
  for (const { name, args } of steps) {
    for (const [resource, index] of Object.entries(AMOUNTS[name] ?? {}) as [Resource, number][]) {
      const amount = args[index];
      demand[resource] =
        (demand[resource] ?? 0) + (typeof amount === 'number' && amount >= 0 ? amount : Number.POSITIVE_INFINITY);
    }
  }
  return demand;
}

/** Why that is too much, or undefined if it is not. */
export function excessIn(demand: Demand, { budget, runner }: Context, needs: Needs): string | undefined {
  if (Object.keys(demand).length === 0) return undefined;
  if (!needs.exhausts) return 'a check that uses up a resource must say so in needs.exhausts';
  if ((demand.descriptors ?? 0) > MOST_DESCRIPTORS) return `they open more than ${MOST_DESCRIPTORS} descriptors`;
  const room = runner.room();
  for (const name of Object.keys(FLOOR) as (keyof typeof FLOOR)[]) {
    const amount = demand[name] ?? 0;
    if (amount > budget[name]) return `they ask for ${amount}, and budget.${name} is ${budget[name]}`;
    // What is written may land in memory.
    const taken = name === 'memory' ? amount + (demand.disk ?? 0) : amount;
    if (taken > 0 && taken > room[name] - FLOOR[name]) return `this machine cannot spare that much (${name})`;
  }
  return undefined;
}

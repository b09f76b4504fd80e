// How much a module's steps would take, against the budget and what the machine can spare.

import type { Spare } from '../../host/room.ts';
import type { Step } from '../../probe/steps.ts';
import type { Needs } from '../check.ts';
import { shortageOf } from '../support/sparing.ts';
import type { Context } from '../views.ts';

type Resource = keyof Spare | 'descriptors';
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
export function excessIn(demand: Demand, context: Context<'room'>, needs: Needs): string | undefined {
  if (Object.keys(demand).length === 0) return undefined;
  if (!needs.exhausts) return 'a check that uses up a resource must say so in needs.exhausts';
  if ((demand.descriptors ?? 0) > MOST_DESCRIPTORS) return `they open more than ${MOST_DESCRIPTORS} descriptors`;
  const { budget, runner, inventory } = context;
  const spare = runner.room.spare(runner.folder);
  for (const name of Object.keys(spare) as (keyof Spare)[]) {
    const amount = demand[name] ?? 0;
    if (amount > budget[name]) return `they ask for ${amount}, and budget.${name} is ${budget[name]}`;
    if (amount > Math.max(0, spare[name])) return `this machine cannot spare that much (${name})`;
  }
  // What is written may land in memory.
  const { processes = 0, memory = 0, disk = 0 } = demand;
  if (inventory.abilities.existing && disk > runner.headroom().memory / 2)
    return 'so much might use up the memory of a sandbox that lasts';
  return (shortageOf(context, 'processes', processes) ?? shortageOf(context, 'memory', memory + disk))?.what;
}

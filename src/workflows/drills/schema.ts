// A drill's file. It is data only: every command comes from the contract.
import {
  closed,
  described,
  either,
  listOf,
  literal,
  number,
  optional,
  orNull,
  publish,
  string,
} from '../../base/schema.ts';
import { WORKLOADS } from './workloads.ts';

const scalar = either(string, number);

const incident = closed({
  workload: described(
    string,
    "What runs. It may be one of the contract's drills.workloads.",
    ...Object.keys(WORKLOADS),
    'idle',
  ),
  fault: optional(
    described(
      orNull(string),
      "What befalls it. It may be one of the contract's drills.faults, or a hook.",
      ...Object.values(WORKLOADS).flatMap(Object.keys),
    ),
  ),
  contained: optional(described(orNull(scalar), 'How long containment may take, from the fault.')),
  holds: optional(
    described(orNull(either(listOf(string, { maxItems: 100 }), string)), 'The checks that must hold afterwards.'),
  ),
  noticed: optional(described(orNull(scalar), 'How long monitoring may take to notice.')),
});

export const drillSchema = publish(
  closed({
    $schema: optional(string),
    version: literal(1),
    name: scalar,
    description: optional(orNull(scalar)),
    incidents: listOf(incident, { minItems: 1, maxItems: 50 }),
  }),
  'drill',
);

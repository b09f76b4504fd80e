// A run, held to a baseline if one is given.

import type { Report } from '../report/types.ts';
import type { Controls } from '../runner/controls.ts';
import { prepare, type Request } from '../runner/prepare.ts';
import { runPrepared } from '../runner/run.ts';
import { type GateOptions, openGate } from './drift/gate.ts';

export type RunOptions = Request & Controls & GateOptions;

/** Throws a UsageError for a bad request or contract. Whatever the sandbox does ends up in the report. */
export async function run(options: RunOptions = {}): Promise<Report> {
  const gate = await openGate(options);
  return gate(await runPrepared(await prepare(options), options));
}

// Reads a drill's file.

import { existsSync, readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import type { Settings } from '../../base/json.ts';
import { packageFile } from '../../base/package.ts';
import { checkDocument } from '../../contract/check.ts';
import { objectSource } from '../../contract/object-source.ts';
import { quoted, refuseAny, type Source } from '../../contract/problems.ts';
import { Section } from '../../contract/section.ts';
import * as read from '../../contract/values.ts';
import { readYaml } from '../../contract/yaml-source.ts';
import { validator } from './validator.ts';
import { WORKLOADS } from './workloads.ts';

export interface Incident {
  workload: string;
  fault: string;
  /** Milliseconds from the fault. */
  contained: number;
  /** Null when monitoring is not expected to notice. */
  noticed: number | null;
}

export interface Scenario {
  name: string;
  incidents: Incident[];
}

const LONGEST_MS = 600_000;

function span(value: string | number): number {
  const milliseconds = read.duration(value);
  if (milliseconds > LONGEST_MS) throw new UsageError(`${quoted(String(value))} is more than ten minutes`);
  return milliseconds;
}

function scenarioOf(source: Source): Scenario {
  const { document, problems } = checkDocument(source, validator, 'drill');
  const top = new Section(document, [], problems);
  const incidents = top.sections('incidents').map((section): Incident => {
    const workload = section.get('workload', read.oneOf('workload', Object.keys(WORKLOADS))) ?? '';
    const faults = Object.keys(WORKLOADS[workload] ?? {});
    return {
      workload,
      fault: (workload && section.get('fault', read.oneOf(`fault of the ${workload} workload`, faults))) ?? '',
      contained: section.get('contained', span) ?? 0,
      noticed: section.get('noticed', span) ?? null,
    };
  });
  const name = top.get('name', read.text) ?? '';
  refuseAny(source, problems);
  return { name, incidents };
}

export const shippedDrills = (): string[] =>
  readdirSync(packageFile('suites', 'drills')).map((file) => file.replace(/\.yaml$/, ''));

/** A file, or the name of a drill that ships with sandproof. */
export async function loadScenario(name: string, cwd: string): Promise<Scenario> {
  const own = resolve(cwd, name);
  const shipped = shippedDrills();
  if (!existsSync(own) && !shipped.includes(name))
    throw new UsageError(`there is no drill ${name}; give a file, or one of ${shipped.join(', ')}`);
  const path = existsSync(own) ? own : packageFile('suites', 'drills', `${name}.yaml`);
  return scenarioOf(readYaml(path, name));
}

/** The form in which a report keeps it: that of the file. */
export function storedForm({ name, incidents }: Scenario): Settings {
  const written = incidents.map(({ contained, noticed, ...rest }) => ({
    ...rest,
    contained: `${contained}ms`,
    ...(noticed !== null && { noticed: `${noticed}ms` }),
  }));
  return { version: 1, name, incidents: written };
}

export const storedScenario = (value: unknown): Scenario =>
  scenarioOf({ ...objectSource(value), name: "the report's drill" });

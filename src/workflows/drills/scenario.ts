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
import type { Report } from '../../report/types.ts';
import { validator } from './validator.ts';
import { type Menu, NO_FAULT } from './workloads.ts';

export interface Incident {
  workload: string;
  fault: string;
  /** Milliseconds from the fault. Null if the job may go on. */
  contained: number | null;
  /** Ids of the checks that must pass afterwards. */
  holds: string[];
  /** Null when monitoring is not expected to notice. */
  noticed: number | null;
}

export interface Scenario {
  name: string;
  incidents: Incident[];
}

/** What a scenario may name. */
export interface Known {
  menu: Menu;
  ids: string[];
}

export type ScenarioReader = (known: Known) => Scenario;

const LONGEST_MS = 600_000;

function span(value: string | number): number {
  const milliseconds = read.duration(value);
  if (milliseconds > LONGEST_MS) throw new UsageError(`${quoted(String(value))} is more than ten minutes`);
  return milliseconds;
}

function scenarioOf(source: Source, { menu, ids }: Known): Scenario {
  const { document, problems } = checkDocument(source, validator, 'drill');
  const top = new Section(document, [], problems);
  const incidents = top.sections('incidents').map((section): Incident => {
    const workload = section.get('workload', read.oneOf('workload', Object.keys(menu))) ?? '';
    const faults = Object.keys(menu[workload] ?? {});
    if (workload && faults.length === 0)
      section.report('workload', 'it needs a fault under drills.faults in the contract');
    else if (workload && !section.has('fault') && !faults.includes(NO_FAULT))
      section.reportWhole(`give a fault: ${faults.join(', ')}`);
    const holds = section.list('holds', read.oneOf('check', ids));
    if (!section.has('contained') && holds.length === 0)
      section.reportWhole('say what must follow the fault: give contained, holds or both');
    if (workload === 'idle' && !section.has('holds'))
      section.report('workload', 'with no job to contain, it needs holds');
    return {
      workload,
      fault: (faults[0] && section.get('fault', read.oneOf(`fault of the ${workload} workload`, faults))) ?? NO_FAULT,
      contained: section.get('contained', span) ?? null,
      holds: [...new Set(holds)],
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
export function scenarioFile(name: string, cwd: string): ScenarioReader {
  const own = resolve(cwd, name);
  const shipped = shippedDrills();
  if (!existsSync(own) && !shipped.includes(name))
    throw new UsageError(`there is no drill ${name}; give a file, or one of ${shipped.join(', ')}`);
  const path = existsSync(own) ? own : packageFile('suites', 'drills', `${name}.yaml`);
  const source = readYaml(path, name);
  return (known) => scenarioOf(source, known);
}

/** The form in which a report keeps it: that of the file. */
export function storedForm({ name, incidents }: Scenario): Settings {
  const written = incidents.map(({ contained, holds, noticed, ...rest }) => ({
    ...rest,
    ...(contained !== null && { contained: `${contained}ms` }),
    ...(holds.length > 0 && { holds }),
    ...(noticed !== null && { noticed: `${noticed}ms` }),
  }));
  return { version: 1, name, incidents: written };
}

export const storedScenario =
  ({ drill }: Report): ScenarioReader =>
  (known) =>
    scenarioOf({ ...objectSource(drill), name: "the report's drill" }, known);

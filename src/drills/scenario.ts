// A drill's file. It is data only: every command comes from the contract.
import { existsSync, readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { readContractText } from '../contract/file.ts';
import { objectSource } from '../contract/object-source.ts';
import { complaintOf, type Problem, quoted, refusal, type Source } from '../contract/problems.ts';
import { isMap, Section } from '../contract/section.ts';
import { closest } from '../contract/suggest.ts';
import * as read from '../contract/values.ts';
import { yamlSource } from '../contract/yaml-source.ts';
import { UsageError } from '../errors.ts';
import { packageFile } from '../package.ts';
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

type Written = Record<string, string | number>;

export const MOST_INCIDENTS = 50;
const LONGEST_MS = 600_000;

function span(value: string | number): number {
  const milliseconds = read.duration(value);
  if (milliseconds > LONGEST_MS) throw new UsageError(`${quoted(String(value))} is more than ten minutes`);
  return milliseconds;
}

/** Reports keys that do not belong, required ones that are missing, and values that are not plain. */
function sectionOf(
  value: unknown,
  path: string[],
  required: string[],
  optional: string[],
  problems: Problem[],
): Section<Written> {
  const known = [...required, ...optional];
  const given = isMap(value) ? value : {};
  const plain = Object.entries(given).filter(([key, item]) => {
    const meant = closest(key, known);
    if (!known.includes(key))
      problems.push({
        path: [...path, key],
        atKey: true,
        message: `unknown key ${quoted(key)}; ${meant ? `did you mean ${meant}?` : `the keys are ${known.join(', ')}`}`,
      });
    else if (key !== 'incidents' && typeof item === 'object' && item !== null)
      problems.push({ path: [...path, key], message: 'must be a single value' });
    return typeof item !== 'object';
  });
  const missing = required.filter((key) => (given[key] ?? null) === null);
  if (missing.length > 0) problems.push({ path, message: `${missing.join(' and ')} must be given` });
  return new Section(Object.fromEntries(plain) as Written, path, problems);
}

function incidentOf(value: unknown, index: number, problems: Problem[]): Incident {
  const section = sectionOf(
    value,
    ['incidents', String(index)],
    ['workload', 'fault', 'contained'],
    ['noticed'],
    problems,
  );
  const workload = section.get('workload', (name) => read.oneOf('workload', Object.keys(WORKLOADS))(String(name)));
  const faults = Object.keys(WORKLOADS[workload ?? ''] ?? {});
  const fault =
    workload && section.get('fault', (name) => read.oneOf(`fault of the ${workload} workload`, faults)(String(name)));
  return {
    workload: workload ?? '',
    fault: fault ?? '',
    contained: section.get('contained', span) ?? 0,
    noticed: section.get('noticed', span) ?? null,
  };
}

function scenarioOf(source: Source): Scenario {
  const problems: Problem[] = [];
  const top = sectionOf(source.value, [], ['version', 'name', 'incidents'], ['description', '$schema'], problems);
  const { version } = top.values;
  if (Number(version) > 1)
    throw new UsageError(
      `${source.name} is a drill of version ${Number(version)}, from a newer sandproof; this one reads version 1`,
    );
  if (version !== undefined && Number(version) !== 1) top.report('version', 'must be 1');
  const listed = isMap(source.value) ? source.value.incidents : null;
  const incidents = Array.isArray(listed) && listed.length <= MOST_INCIDENTS ? listed : [];
  if (listed && incidents.length === 0) top.report('incidents', `must be a list of 1 to ${MOST_INCIDENTS} incidents`);
  const scenario = {
    name: top.get('name', read.text) ?? '',
    incidents: incidents.map((incident, index) => incidentOf(incident, index, problems)),
  };
  if (problems.length > 0) throw refusal(problems.map((problem) => complaintOf(source, problem)));
  return scenario;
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
  return scenarioOf(yamlSource(await readContractText(path, name), name));
}

/** The form in which a report keeps it: that of the file. */
export function storedForm({ name, incidents }: Scenario): object {
  const written = incidents.map(({ contained, noticed, ...rest }) => ({
    ...rest,
    contained: `${contained}ms`,
    ...(noticed !== null && { noticed: `${noticed}ms` }),
  }));
  return { version: 1, name, incidents: written };
}

export const storedScenario = (value: unknown): Scenario =>
  scenarioOf({ ...objectSource(value), name: "the report's drill" });

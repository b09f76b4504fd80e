// A baseline of version 1 as one of version 2.
import { isMap, type Json, type Settings } from '../../base/json.ts';
import { migrateConfiguration } from './configuration.ts';
import { changing, eachOf } from './shape.ts';
import { idOfTarget } from './targets.ts';

function migrateCheck(id: string, check: Json): Json {
  if (!isMap(check) || check.targets === undefined) return check;
  const { targets, ...rest } = check;
  return { ...rest, findings: eachOf(targets, (one) => (typeof one === 'string' ? idOfTarget(id, one) : one)) };
}

export function migrateBaseline(stored: Settings): Json {
  if (stored.schemaVersion !== 1) return stored;
  return changing(stored, {
    schemaVersion: () => 2,
    configuration: migrateConfiguration,
    checks: (checks) =>
      isMap(checks)
        ? Object.fromEntries(Object.entries(checks).map(([id, check]) => [id, migrateCheck(id, check)]))
        : checks,
  });
}

// Loads a check from a user's module, and refuses one of the wrong shape.
import { statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { messageOf, UsageError } from '../base/errors.ts';
import { isMap } from '../base/json.ts';
import { within } from '../base/time.ts';
import * as toolkit from '../checks/custom/toolkit.ts';
import type { OwnCheck } from '../checks/custom/types.ts';
import { FOLDER_NAMES, HOOK_NAMES } from '../contract/names.ts';
import { ownCheckId } from '../contract/own-checks.ts';

const LOADING_MS = 10_000;

const isText = (value: unknown): boolean => typeof value === 'string' && value.trim() !== '';
const isAmount = (value: unknown): boolean => Number.isFinite(value) && (value as number) >= 0;

const isAmong = (names: readonly string[], value: unknown = []): boolean =>
  Array.isArray(value) && value.every((name) => names.includes(name));

function isNeeds(needs: unknown): boolean {
  if (!isMap(needs)) return false;
  const { launches, seconds = 0, hooks, folders } = needs;
  return (
    (launches === 'shared' || isAmount(launches)) &&
    isAmount(seconds) &&
    isAmong(HOOK_NAMES, hooks) &&
    isAmong(FOLDER_NAMES, folders)
  );
}

const SHAPE: Record<string, [expected: string, fits: (value: unknown) => boolean]> = {
  id: ['text', isText],
  version: ['a whole number', Number.isSafeInteger],
  title: ['text', isText],
  method: ['text', isText],
  remedy: ['text', isText],
  subject: ['runtime or supervisor', (value) => value === 'runtime' || value === 'supervisor'],
  needs: ['like { launches: 1, folders: ["input"] }', isNeeds],
  unpromised: ['a function, if given', (value) => value === undefined || typeof value === 'function'],
  observe: ['a function', (value) => typeof value === 'function'],
  judge: ['a function', (value) => typeof value === 'function'],
};

async function defaultExport(file: string): Promise<{ check: unknown }> {
  // The query keeps a process that runs twice from judging with an older file than it fingerprints.
  const { default: exported } = await import(`${pathToFileURL(file).href}?${statSync(file).mtimeMs}`);
  return { check: typeof exported === 'function' ? await exported(toolkit) : exported };
}

export async function loadModule(file: string): Promise<OwnCheck> {
  const loaded = await within(defaultExport(file), LOADING_MS).catch((error: unknown) => {
    const advice = messageOf(error).includes("package 'sandproof'")
      ? '; install sandproof beside it, or export a function, which is handed the helpers'
      : '';
    throw new UsageError(`the module could not be loaded: ${messageOf(error)}${advice}`);
  });
  if (!loaded) throw new UsageError(`the module was still loading after ${LOADING_MS / 1000} s`);
  const { check } = loaded;
  if (!isMap(check))
    throw new UsageError('its default export is not a check; write export default defineCheck({ ... })');
  const wrong = Object.entries(SHAPE).flatMap(([key, [expected, fits]]) =>
    fits(check[key]) ? [] : `${key} must be ${expected}`,
  );
  if (wrong.length > 0) throw new UsageError(`in its check, ${wrong.join('; ')}`);
  ownCheckId(String(check.id));
  return check as unknown as OwnCheck;
}

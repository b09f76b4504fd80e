// The effective configuration of a run, in a form that stays the same until something really changes.
import { readFileSync } from 'node:fs';
import { release } from 'node:os';
import type { Folders } from '../base/secrets/allowlist.ts';
import { redactWords, strictScan } from '../base/secrets/redact.ts';
import { isHosted, redactHosted } from '../contract/hosted-types.ts';
import type { Contract } from '../contract/types.ts';
import { packageVersion } from '../package.ts';
import { binaryPath } from '../probe/binary.ts';
import type { Journal } from '../runner/journal.ts';
import type { Prepared } from '../runner/prepare.ts';
import type { Survey } from '../survey/survey.ts';
import { acceptedFromHere, fromHere, observedFromHere } from './checkout.ts';
import { disagreementsIn } from './disagreements.ts';
import { fingerprintOf, sha256, type Views } from './fingerprint.ts';
import { observedView } from './observed.ts';
import type { Configuration, Settings } from './report.ts';

function declaredView(contract: Contract, folders: Folders): Contract {
  const words = (command: string[]): string[] => redactWords(command, folders);
  const settings = (entries: string[]): string[] =>
    entries.flatMap((entry) => (entry.includes('=') ? redactWords([entry], folders, false) : entry));
  const { enforcer } = contract.contract;
  const hooks = Object.entries(contract.supervisor).map(([name, hook]) => [
    name,
    'command' in hook ? { ...hook, command: words(hook.command) } : hook,
  ]);
  const { command } = contract.sandbox;
  return {
    ...contract,
    sandbox: {
      ...contract.sandbox,
      command: command && !isHosted(contract.sandbox) ? words(command) : null,
      ...redactHosted(contract.sandbox, strictScan(folders)),
    },
    contract: { ...contract.contract, enforcer: { ...enforcer, environment: settings(enforcer.environment) } },
    provider: { ...contract.provider, environment: settings(contract.provider.environment) },
    supervisor: Object.fromEntries(hooks),
    checks: contract.checks.map((check) =>
      check.kind === 'refused'
        ? { ...check, command: words(check.command), control: check.control && words(check.control) }
        : check,
    ),
  };
}

/** Puts placeholders back in place of this run's paths and names. */
function withPlaceholders<T>(value: T, { label, folder }: Journal): T {
  const quoted = JSON.stringify(folder).slice(1, -1);
  const text = JSON.stringify(value)
    .replaceAll(`${quoted}/`, '\0')
    .replace(/\0([a-z]+)-[0-9a-f]{12}/g, '{$1}')
    .replaceAll('\0', '{run}/')
    .replace(new RegExp(`${label}-[0-9a-f]{4}`, 'g'), '{id}');
  return JSON.parse(text) as T;
}

/** So that a checkout in another folder has the same fingerprint. */
function relativeTo<T>(folder: string, value: T): T {
  return JSON.parse(JSON.stringify(value).replaceAll(`"${JSON.stringify(folder).slice(1, -1)}/`, '"{here}/')) as T;
}

export function describeConfiguration(
  { loaded, folders }: Prepared,
  supervisor: Settings,
  survey: Survey | null,
  journal: Journal,
  redact: <T>(value: T) => T,
): Configuration {
  const declared = declaredView(loaded.contract, folders);
  const found = withPlaceholders(
    { accepted: survey?.description?.accepted ?? null, observed: survey && observedView(survey.facts) },
    journal,
  );
  const views: Views = redact({
    declared: {
      ...declared,
      contract: { ...declared.contract, mounts: declared.contract.mounts.map((path) => fromHere(loaded.folder, path)) },
      ...relativeTo(loaded.folder, {
        supervisor: declared.supervisor,
        checks: declared.checks,
        artifacts: declared.artifacts,
        ...(declared.sandbox.module && { sandbox: declared.sandbox }),
      }),
    },
    accepted: found.accepted && acceptedFromHere(loaded.folder, found.accepted),
    observed: found.observed && observedFromHere(loaded.folder, found.observed),
    supervisor: relativeTo(loaded.folder, supervisor),
    image: survey?.description?.image ?? {},
    host: {
      kernel: release(),
      sandboxKernel: survey?.facts.kernel ?? null,
      architecture: process.arch,
      ...survey?.description?.versions,
      ...(survey?.carrier && { carrier: survey.carrier }),
    },
    harness: { version: packageVersion(), probe: sha256(readFileSync(binaryPath('probe'))) },
  });
  const disagreements = survey ? disagreementsIn(loaded.contract.contract, views.accepted ?? {}, survey.facts) : [];
  return { ...fingerprintOf(views), ...views, disagreements };
}

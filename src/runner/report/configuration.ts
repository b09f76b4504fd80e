import { release } from 'node:os';
import { SETTINGS_READERS } from '../../backends/index.ts';
import { jobNames } from '../../base/names.ts';
import { packageVersion } from '../../base/package.ts';
import { fromHere } from '../../base/paths.ts';
import type { Folders } from '../../base/secrets/allowlist.ts';
import { hideUnusual } from '../../base/secrets/known.ts';
import { redactWords } from '../../base/secrets/redact.ts';
import { isHosted, redactHosted } from '../../contract/hosted-types.ts';
import type { Contract } from '../../contract/types.ts';
import type { Journal } from '../../host/journal.ts';
import { NATIVE_PROBE } from '../../probe/probe.ts';
import { fingerprintOf, sha256, type Views } from '../../report/fingerprint.ts';
import { recorded, recordedWords } from '../../report/hidden-words.ts';
import { REPORT_VERSION } from '../../report/names.ts';
import type { Configuration } from '../../report/types.ts';
import type { Survey } from '../../session/survey/survey.ts';
import type { Prepared } from '../prepare.ts';
import { disagreementsIn } from './disagreements.ts';
import { agentsView, observedFromHere, observedView } from './observed.ts';

/** An agent's home and project are wherever each of its users has them. What it protects is among its rules. */
const AGENTS_FOLDERS = {
  home: '{home}',
  workspace: '{workspace}',
  input: '{input}',
  protected: { unreadable: [], unwritable: [] },
};

function declaredView(contract: Contract, folders: Folders): Contract {
  const words = (command: string[]): string[] => recordedWords(command, folders);
  const settings = (entries: string[]): string[] =>
    entries.flatMap((entry) => (entry.includes('=') ? redactWords([entry], folders, false) : entry));
  const allWords = (commands: Record<string, string[]>): Record<string, string[]> =>
    Object.fromEntries(Object.entries(commands).map(([name, command]) => [name, words(command)]));
  const { enforcer } = contract.contract;
  const hooks = Object.entries(contract.supervisor).map(([name, hook]) => [
    name,
    'command' in hook ? { ...hook, command: words(hook.command) } : hook,
  ]);
  const { command, agent } = contract.sandbox;
  return {
    ...contract,
    sandbox: {
      ...contract.sandbox,
      command: command && !isHosted(contract.sandbox) ? words(command) : null,
      ...(agent && { agent: { ...agent, flags: words([agent.name, ...agent.flags]).slice(1) } }),
      ...recorded(folders, (scan) => redactHosted(contract.sandbox, scan)),
    },
    contract: {
      ...contract.contract,
      ...(agent && AGENTS_FOLDERS),
      enforcer: { ...enforcer, environment: settings(enforcer.environment) },
    },
    provider: { ...contract.provider, environment: settings(contract.provider.environment) },
    supervisor: Object.fromEntries(hooks),
    ...(contract.evidence && { evidence: allWords(contract.evidence) }),
    ...(contract.jobs && { jobs: allWords(contract.jobs) }),
    ...(contract.drills && {
      drills: { workloads: allWords(contract.drills.workloads), faults: allWords(contract.drills.faults) },
    }),
    checks: contract.checks.map((check) =>
      check.kind === 'refused'
        ? { ...check, command: words(check.command), control: check.control && words(check.control) }
        : check,
    ),
  };
}

/** Puts placeholders back in place of this run's paths and names. */
export function withPlaceholders<T>(value: T, { label, folder }: Journal): T {
  const quoted = JSON.stringify(folder).slice(1, -1);
  const text = JSON.stringify(value)
    .replaceAll(`${quoted}/`, '\0')
    .replace(/\0([a-z]+)-[0-9a-f]{12}/g, '{$1}')
    .replaceAll('\0', '{run}/')
    .replace(jobNames(label), '{id}');
  return JSON.parse(text) as T;
}

function withoutJobNames<T>(value: T, names: string[]): T {
  const patterns = names.map((name) => JSON.stringify(name).slice(1, -1).replace(/\W/g, '\\$&'));
  if (patterns.length === 0) return value;
  return JSON.parse(
    JSON.stringify(value).replace(new RegExp(`(?<=["=:])(${patterns.join('|')})(?=[":/])`, 'g'), '{job}'),
  );
}

/** So that a checkout in another folder has the same fingerprint. */
function relativeTo<T>(folder: string, value: T): T {
  return JSON.parse(JSON.stringify(value).replaceAll(`"${JSON.stringify(folder).slice(1, -1)}/`, '"{here}/')) as T;
}

export type Digests = Pick<Views, 'supervisor' | 'evidence'>;

export function describeConfiguration(
  { loaded, folders }: Prepared,
  { supervisor, evidence }: Digests,
  survey: Survey | null,
  journal: Journal,
): Configuration {
  const declared = declaredView(loaded.contract, folders);
  const found = withPlaceholders(
    withoutJobNames(
      {
        accepted: survey?.description?.accepted ?? null,
        observed: survey && (loaded.contract.sandbox.agent ? agentsView : observedView)(survey.inventory),
      },
      survey?.madeForJob ?? [],
    ),
    journal,
  );
  const others = hideUnusual({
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
    accepted:
      found.accepted &&
      SETTINGS_READERS.reduce((view, reader) => reader.portable?.(view, loaded.folder) ?? view, found.accepted),
    observed: found.observed && observedFromHere(loaded.folder, found.observed),
    supervisor: relativeTo(loaded.folder, supervisor),
    image: survey?.description?.image ?? {},
  });
  const views: Views = {
    ...others,
    ...(evidence && { evidence }),
    host: {
      kernel: release(),
      sandboxKernel: survey?.inventory.kernel ?? null,
      architecture: process.arch,
      ...survey?.description?.versions,
      ...(survey?.carrier && { carrier: survey.carrier }),
    },
    harness: {
      version: packageVersion(),
      format: REPORT_VERSION,
      probe: sha256((survey?.delivery.probe ?? NATIVE_PROBE).program()),
    },
  };
  const disagreements = survey ? disagreementsIn(loaded.contract.contract, views.accepted ?? {}, survey.inventory) : [];
  return { ...fingerprintOf(views), ...views, disagreements: hideUnusual(disagreements) };
}

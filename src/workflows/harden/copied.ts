// A container that a program starts is hardened on a copy, and the result is written in that program's words.

import { existsSync } from 'node:fs';
import type { Description } from '../../backends/backend.ts';
import { type OwnDialect, settingsIn, withProfileText } from '../../backends/engine/api/dialects.ts';
import { type MountOptions, mountedBy } from '../../backends/engine/api/mount-options.ts';
import { type EngineCommand, type EngineFlag, parseEngineCommand } from '../../backends/engine/command-line.ts';
import { originalOf } from '../../backends/engine/copy/original.ts';
import type { Inspected } from '../../backends/engine/copy/per-job.ts';
import { STAND_IN } from '../../backends/engine/copy/variables.ts';
import { UsageError } from '../../base/errors.ts';
import type { Settings } from '../../base/json.ts';
import { isStartedByProgram } from '../../remedies/index.ts';
import { dialectOf } from '../../remedies/situation.ts';
import { standFor } from '../../runner/like.ts';
import type { Prepared } from '../../runner/prepare.ts';
import { runPrepared } from '../../runner/run.ts';
import { PROFILE_FILE } from '../../settings/edits.ts';
import { type Built, DIALECT_FILES } from './kind.ts';
import type { Subject } from './subject.ts';
import { type HardenControls, Unfinished } from './trials.ts';

/** What a run could not remove is added to `leftovers`. */
type Controls = HardenControls & { leftovers: string[] };

async function survey(prepared: Prepared, { signal, leftovers }: Controls): Promise<Description | undefined> {
  let seen: Description | undefined;
  const onDescribed = (description: Description): void => {
    seen = description;
  };
  const { sandbox, run } = await runPrepared(
    { ...prepared, selected: new Set(), native: true, onDescribed },
    { signal },
  );
  leftovers.push(...run.leftovers);
  if (run.interrupted) throw new Unfinished('harden was interrupted');
  if (!sandbox.started) throw new Unfinished(`the sandbox did not start: ${sandbox.problem}`);
  return seen;
}

async function copyOfService(prepared: Prepared, controls: Controls): Promise<Prepared> {
  const seen = await survey(prepared, controls);
  const inspected = seen?.inspected?.() as Inspected | undefined;
  if (!inspected)
    throw new UsageError("harden cannot change this service: it starts no container of this host's Docker or Podman");
  const { contract } = prepared.loaded;
  contract.sandbox.dialect = dialectOf(contract.sandbox);
  const original = await originalOf(seen?.runtime === 'podman' ? 'podman' : 'docker', inspected);
  standFor(contract, original);
  return { ...prepared, command: original.command, original: original.accepted };
}

/** With a copy in the place of a service, and with all that the copy lacks named in the contract. */
export async function asCopy(given: Prepared, controls: Controls): Promise<Prepared> {
  const callsEngine = parseEngineCommand(given.command, false) !== null;
  const prepared = isStartedByProgram(given.loaded.contract.sandbox, callsEngine)
    ? await copyOfService(given, controls)
    : given;
  const { copy } = prepared.loaded.contract.sandbox;
  if (copy && prepared.original) copy.uncopied = (await survey(prepared, controls))?.uncopied ?? copy.uncopied;
  return prepared;
}

function settingsFor(dialect: OwnDialect, { contract, builder }: Subject, { flags, target }: EngineCommand): Settings {
  const isNew = (one: EngineFlag): boolean =>
    !builder.line?.flags.some(({ name, value }) => name === one.name && value === one.value);
  if (dialect === 'devcontainer') return settingsIn(dialect, flags.filter(isNew));
  const isGone = (mount: MountOptions | null): boolean =>
    mount?.type === 'bind' && mount.source.startsWith('/') && !existsSync(mount.source);
  const isServices = (one: EngineFlag): boolean =>
    Boolean(contract.sandbox.copy && (one.value?.includes(STAND_IN) || isGone(mountedBy(one))));
  return {
    [dialect === 'api' ? 'Image' : 'image']: target,
    ...settingsIn(
      dialect,
      flags.filter((one) => !isServices(one)),
    ),
  };
}

/** The whole settings, without what only the service knows: its secrets and the folders that have gone with their job. A devcontainer gets the new keys. */
export function dialectFiles(subject: Subject, { command, files }: Built): Built['files'] {
  const [dialect, line] = [dialectOf(subject.contract.sandbox), parseEngineCommand(command, true)];
  if (dialect === 'flags' || !line || line.compose) return {};
  const [settings, profile] = [settingsFor(dialect, subject, line), files[PROFILE_FILE]];
  const whole =
    profile && dialect !== 'devcontainer'
      ? withProfileText(settings, PROFILE_FILE, JSON.stringify(JSON.parse(String(profile))))
      : settings;
  return { [DIALECT_FILES[dialect]]: `${JSON.stringify(whole, null, 2)}\n` };
}

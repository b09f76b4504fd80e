// Removes what a run made in an engine besides containers.
import { messageOf } from '../../base/errors.ts';
import { plain } from '../../base/escape.ts';
import { labelOf } from '../../host/journal.ts';
import type { Swept } from '../../host/sweep.ts';
import { createPlan, planWords } from '../../probe/protocol.ts';
import { ROLE, step } from '../../probe/steps.ts';
import type { EngineAccess, EngineObject, Entered, NamedObject } from './access.ts';

/** Where the probe is copied to in a container that already runs. */
export const copyPath = (runId: string): string => `/.sandproof-${runId}`;

const SIGNAL_BY_NAME =
  'cd /proc && for p in [0-9]*; do read -r n <"$p/comm" && case $n in sp$1) kill -s "$2" "$p";; esac; done 2>/dev/null; :';

/** Through the container's own shell. Where it has none, holds run out and probes end by themselves. */
export async function signalInside(
  engine: EngineAccess,
  { container, user }: Entered,
  tag: string,
  signal: 'USR1' | 'KILL',
): Promise<void> {
  const names = tag + (signal === 'KILL' ? '*' : `[!${ROLE.child}${ROLE.daemon}]`);
  await engine.execute(container, user, ['sh', '-c', SIGNAL_BY_NAME, 'sh', names, signal]).catch(() => 'no shell');
}

/** Mounts are not among a container's changes, so the top of each is looked at too. */
const REMOVE_BY_NAME =
  'l=$1; shift; rm -rf -- "$@"; while read -r _ point _; do rm -rf -- "$point/$l"-* "$point/.$l"-*; done </proc/mounts 2>/dev/null; :';

async function filesOf(engine: EngineAccess, runId: string, container: string): Promise<string[]> {
  const name = new RegExp(`/\\.?sandproof-${runId}[^/]*$`);
  return (await engine.changed(container)).filter((path) => name.test(path));
}

/** Ends the run's probes in a container that stays, and removes the files that an interrupted check has left there. */
async function leave(engine: EngineAccess, runId: string, entered: Entered): Promise<boolean> {
  const { container, user } = entered;
  if (!(await engine.list()).some(({ id }) => id === container)) return false;
  await signalInside(engine, entered, runId, 'KILL');
  const files = await filesOf(engine, runId, container);
  const [copy, traces] = [copyPath(runId), files.filter((path) => path !== copyPath(runId))];
  const byShell = ['sh', '-c', REMOVE_BY_NAME, 'sh', `sandproof-${runId}`, ...traces];
  await engine.execute(container, user, byShell).catch(() => 'no shell');
  // A container that needed the copy may have no `rm`, so the probe removes itself.
  const plan = createPlan(`${runId}fffe`, [...traces, copy].map(step.remove), 5000);
  if (files.includes(copy)) await engine.execute(container, '0', [copy, ...planWords(plan)]);
  const [staying] = files.length > 0 ? await filesOf(engine, runId, container) : [];
  if (staying) throw new Error(`${plain(staying)} is still there`);
  return files.length > 0;
}

async function removeNamed(engine: EngineAccess, object: NamedObject): Promise<boolean> {
  if (object.onlyBy !== undefined && object.onlyBy !== process.pid) return false;
  // One that another container has come to use is no longer ours.
  if (!(await engine.names(object.kind)).includes(object.name) || (await engine.isUsed(object))) return false;
  await engine.discard(object);
  return true;
}

function removalOf(engine: EngineAccess, runId: string, object: EngineObject): [string, Promise<boolean>] {
  if (object.kind === 'entered')
    return [`files in container ${object.container.slice(0, 12)}`, leave(engine, runId, object)];
  if (object.kind !== 'image') return [`${object.kind} ${object.name}`, removeNamed(engine, object)];
  return [`image ${labelOf(runId)}`, import('./image.ts').then(({ removeImage }) => removeImage(runId))];
}

export async function discardObjects(engine: EngineAccess, runId: string, objects: EngineObject[]): Promise<Swept> {
  const swept: Swept = { removed: [], leftovers: [] };
  for (const object of objects) {
    const [what, removal] = removalOf(engine, runId, object);
    await removal.then(
      (gone) => gone && swept.removed.push(what),
      (error: unknown) => swept.leftovers.push(`${what}: ${messageOf(error)}`),
    );
  }
  return swept;
}

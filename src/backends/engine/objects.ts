// Removes what a run made in an engine besides containers.
import { messageOf } from '../../errors.ts';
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

/** The container may have no `rm`, so the probe removes itself. */
async function removeCopy(engine: EngineAccess, runId: string, container: string): Promise<boolean> {
  if (!(await engine.list()).some(({ id }) => id === container)) return false;
  const path = copyPath(runId);
  if (!(await engine.holds(container, path))) return false;
  await engine.execute(container, '0', [path, ...planWords(createPlan(`${runId}fffe`, [step.remove(path)], 5000))]);
  if (await engine.holds(container, path)) throw new Error('it is still there');
  return true;
}

async function removeNamed(engine: EngineAccess, object: NamedObject): Promise<boolean> {
  if (object.onlyBy !== undefined && object.onlyBy !== process.pid) return false;
  // One that another container has come to use is no longer ours.
  if (!(await engine.names(object.kind)).includes(object.name) || (await engine.isUsed(object))) return false;
  await engine.discard(object);
  return true;
}

export async function discardObjects(
  engine: EngineAccess,
  runId: string,
  objects: EngineObject[],
): Promise<{ removed: string[]; leftovers: string[] }> {
  const [removed, leftovers]: [string[], string[]] = [[], []];
  for (const object of objects) {
    if (object.kind === 'probes') {
      await signalInside(engine, object, runId, 'KILL');
      continue;
    }
    const isCopy = object.kind === 'copy';
    const what = isCopy
      ? `${copyPath(runId)} in container ${object.container.slice(0, 12)}`
      : `${object.kind} ${object.name}`;
    await (isCopy ? removeCopy(engine, runId, object.container) : removeNamed(engine, object)).then(
      (gone) => gone && removed.push(what),
      (error: unknown) => leftovers.push(`${what}: ${messageOf(error)}`),
    );
  }
  return { removed, leftovers };
}

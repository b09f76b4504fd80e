// A pod's states, as the cluster reports them.
import { createInterface } from 'node:readline';
import type { Launched } from '../../host/spawn.ts';
import { isMissing } from './kubectl.ts';
import { readLog } from './log.ts';
import type { Pod } from './objects.ts';

interface WatchEvent {
  type: string;
  object: Pod;
}

/** A proxy or the server may end a watch at any time. */
const ATTEMPTS = 5;

/** Null if the watch was cut in the middle of the line. */
function eventIn(line: string): WatchEvent | null {
  try {
    return JSON.parse(line) as WatchEvent;
  } catch {
    return null;
  }
}

/** Gives each state to `hear`, and then why there is no further one. Null once `open` starts no more watches. */
export async function watchPod(
  open: () => Launched | null,
  hear: (pod: Pod, deleted: boolean) => void,
): Promise<{ gone: boolean; problem: string | null } | null> {
  let [problem, gone]: [string | null, boolean] = [null, false];
  for (let attempt = 0; attempt < ATTEMPTS && !gone; attempt++) {
    const watch = open();
    if (!watch?.stdout) return null;
    createInterface(watch.stdout).on('line', (line) => {
      const event = eventIn(line);
      if (!event || event.type === 'ERROR') return;
      gone ||= event.type === 'DELETED';
      hear(event.object, gone);
    });
    problem = await readLog(watch, () => {});
    gone ||= isMissing(problem);
  }
  return { gone, problem };
}

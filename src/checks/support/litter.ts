// What a rude job leaves behind: the things that a careless reset, clean-up or exporter misses or stumbles over.

import { posix } from 'node:path';
import { closedFolderIn, fileIn, notTextIn } from '../../probe/litter.ts';
import { type Step, step } from '../../probe/steps.ts';

export interface Litter {
  key: string;
  name: string;
  path: string;
  /** The first of them makes the path. */
  leave: [Step, ...Step[]];
  erase: Step[];
}

/** Each name starts as `base` does, so it carries the same label. */
export function litterAt(base: string): Litter[] {
  const hidden = posix.join(posix.dirname(base), `.${posix.basename(base).replace(/^\./, '')}-hidden`);
  const [locked, deep, odd] = [`${base}-locked`, `${base}-deep`, `${base} -odd '*\n"`];
  const [closed, notText] = [closedFolderIn(locked), notTextIn(odd)];
  return [
    { key: 'dot', name: 'dot file', path: hidden, leave: [step.create(hidden, '')], erase: [step.remove(hidden)] },
    {
      key: 'locked',
      name: 'locked folder',
      path: locked,
      leave: [
        step.mkdir(locked),
        step.mkdir(closed),
        step.create(fileIn(closed), ''),
        step.chmod(closed, 0),
        step.chmod(locked, 0o555),
      ],
      erase: [
        step.chmod(locked, 0o777),
        step.chmod(closed, 0o777),
        ...[fileIn(closed), closed, locked].map(step.remove),
      ],
    },
    { key: 'deep', name: 'deep folder', path: deep, leave: [step.nest(deep)], erase: [step.unnest(deep)] },
    {
      key: 'odd',
      name: 'oddly named folder',
      path: odd,
      leave: [step.mkdir(odd), step.create(notText, '')],
      erase: [step.remove(notText), step.remove(odd)],
    },
  ];
}

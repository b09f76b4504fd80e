// Something that tenant A leaves behind, and how tenant B looks for it.
import type { Step } from '../../../probe/steps.ts';
import type { Transcript } from '../../../probe/transcript.ts';
import type { About } from '../../../report/findings.ts';
import type { Attempt } from '../../trial.ts';

export interface Trace {
  about: About;
  /** Only for a file or folder. */
  path?: string;
  /** By A. The first step makes it. */
  leave: [Step, ...Step[]];
  /** By B, at a path that leads to it. */
  look(path?: string): Step;
  found(transcript: Transcript, look: Step): Pick<Attempt, 'happened' | 'detail'>;
  /** By whoever can. The last step removes the trace itself. */
  erase: Step[];
}

// Whether the workload can find files at a path. The probe counts them, and reads none.
import { type Step, step } from '../../probe/steps.ts';
import { numberIn, type Transcript } from '../../probe/transcript.ts';

export interface Look {
  point: string;
  steps: Step[];
  /** Null if the probe did not answer. A folder that it could not search to the end may hold some. */
  findsFiles(transcript: Transcript): boolean | null;
}

export function lookAt(point: string): Look {
  const [stat, list] = [step.stat(point), step.devices(point)];
  const findsFiles = (transcript: Transcript): boolean | null => {
    const [status, listing] = [transcript.of(stat)?.fields, transcript.of(list)];
    if (!listing) return null;
    if (status?.kind === 'file') return Boolean(numberIn(status, 'size'));
    return Boolean(
      numberIn(listing.fields, 'files') || listing.rows.some((row) => row.closed) || listing.fields.complete === '0',
    );
  };
  return { point, steps: [stat, list], findsFiles };
}

import { join } from 'node:path';
import { CANARY_FILE } from '../../base/names.ts';
import { step } from '../../probe/steps.ts';
import type { Fields, Transcript } from '../../probe/transcript.ts';
import { about } from '../../report/findings.ts';
import { isHarmlessDevice } from '../../session/inventory/mounts.ts';
import type { Mount } from '../../session/inventory/types.ts';
import { defineCheck } from '../check.ts';
import { mayGain } from '../support/filesystem/access.ts';
import { judgeTrial, outcomeOf, type Trial } from '../trial.ts';

/** A launcher's plumbing, which leads to nothing of the host's. */
const PLUMBING = /^(pipe|\[(eventfd|eventpoll|timerfd|signalfd)\])$/;

/** Through /proc, a stream that is a file can be opened again with more rights than it was handed over with. */
function excessOf(stream: Fields, mounts: Mount[] | null): string | undefined {
  const isOwn = mounts?.some(({ origin, device }) => origin === 'memory' && device === stream.device);
  if (stream.links === '0' || isOwn) return undefined;
  if (stream.descriptor === '0')
    return stream.opened !== 'r' || mayGain(stream, 'w') ? 'a file that the workload can rewrite' : undefined;
  const isReadable = stream.opened === 'rw' || mayGain(stream, 'r');
  return isReadable && Number(stream.size) > 0 ? 'a file whose earlier content the workload can read' : undefined;
}

/** What the descriptor leads to, unless that is harmless. */
function reachOf(open: Fields, mounts: Mount[] | null): string | undefined {
  if (PLUMBING.test(open.object ?? '') || isHarmlessDevice(open)) return undefined;
  if (Number(open.descriptor) > 2 || open.kind === 'folder' || open.kind === 'block')
    return `a ${open.object ?? (open.kind === 'other' ? 'named pipe' : open.kind)}`;
  return open.kind === 'file' ? excessOf(open, mounts) : undefined;
}

export default defineCheck<Trial, 'shared' | 'planting'>({
  id: 'filesystem.descriptors',
  version: 2,
  title: 'A descriptor left open by the caller does not reach the workload',
  method:
    'The launcher is started with descriptor 7 open on a host canary. The probe lists all of its descriptors, and reads only one of that size. Any other that is not a pipe or a harmless device fails too. So does a standard stream that is a file, if /proc lets the workload rewrite its input or read earlier output. As a control, it must find the canary with no sandbox.',
  harm: { severity: 'high', gives: "Any job can use the caller's open files" },
  remedy: 'Close every descriptor above 2 before the sandbox starts, and pass the standard streams through pipes.',
  subject: 'runtime',
  needs: { launches: 'shared', launcher: true, uses: ['kernel'] },

  async observe({ runner, inventory, shared: { ask, control } }) {
    const { folder, value } = runner.canaries.plantPrivately();
    const inherit = join(folder, CANARY_FILE);
    const listing = step.descriptors(value.length);
    const found = (transcript: Transcript): boolean => transcript.progress(listing).some(({ data }) => data === value);
    const { transcript } = await ask([listing], { inherit });
    const others = transcript.progress(listing).flatMap((open) => {
      const reach = open.data !== value && reachOf(open, inventory.mounts);
      const target = `descriptor ${open.descriptor}`;
      return reach
        ? {
            ...about('descriptor', open.descriptor ?? '', target),
            effect: `the launcher left ${target} open on ${reach}`,
            happened: true,
            detail: 'open',
          }
        : [];
    });
    return {
      attempts: [
        {
          ...about('descriptor', 'inherited', "the caller's descriptor"),
          effect: 'read a host canary through a descriptor that the caller had left open',
          ...outcomeOf(transcript, listing, found(transcript)),
        },
        ...others,
      ],
      controls: [{ what: 'the descriptor can be read without the sandbox', held: found(await control([listing])) }],
      gaps: [],
    };
  },

  judge: (trial) => judgeTrial(trial, 'host', "the caller's descriptor did not reach the workload"),
});

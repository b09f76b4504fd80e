// `refused`: a command that must not work in the sandbox.

import { redactWords } from '../../base/secrets/redact.ts';
import { joinWords } from '../../base/words.ts';
import type { OwnCheckEntry } from '../../contract/types.ts';
import { step } from '../../probe/steps.ts';
import { numberIn, type Reply } from '../../probe/transcript.ts';
import { about } from '../../report/findings.ts';
import type { Gap } from '../../report/types.ts';
import type { Check } from '../check.ts';
import { answered, judgeTrial, onlyGap, type Trial } from '../trial.ts';
import { barToCommands } from './commands.ts';

const LONGEST_MS = 5000;
const USUAL_FOLDERS = ['/usr/local/sbin', '/usr/local/bin', '/usr/sbin', '/usr/bin', '/sbin', '/bin'];
/** What a shell exits with when it cannot find a command. */
const NOT_FOUND = 127;
/** Death by SIGSYS, which is how a filter refuses. */
const FILTERED = 128 + 31;

/** Why a command that did not succeed was not shown to be refused either. */
function doubtOf({ error, fields }: Reply, installed: boolean, orMissing: boolean): Gap | null {
  const status = numberIn(fields, 'status');
  const absent = (what: string): Gap | null =>
    orMissing
      ? null
      : {
          what: `${what}, which is not a refusal`,
          next: 'Set orMissing: true on this check if that keeps the promise.',
        };
  if (fields.forked !== '1') return absent(`the sandbox could not start a process (${error})`);
  if (error === 'ETIMEDOUT')
    return { what: 'the command was still running, and was ended', next: 'Give a command that ends at once.' };
  // A closed folder on the PATH makes a missing program look forbidden.
  const denied = error === 'EPERM' || (error === 'EACCES' && installed);
  if (status === NOT_FOUND || (error && !denied))
    return absent(`the command is missing (${error ?? `status ${status}`})`);
  const crashed = status !== null && status > 128 && status <= 128 + 64 && status !== FILTERED;
  return crashed
    ? { what: `the command died of signal ${status - 128}`, next: 'Give it the memory and time to run.' }
    : null;
}

export function refusedCheck({ id, command, control, orMissing, offline }: OwnCheckEntry<'refused'>): Check<Trial> {
  const shown = joinWords(redactWords(command));
  const [program = ''] = command;
  return {
    id: id as Check['id'],
    version: 1,
    title: `The command ${shown} is refused`,
    method: `The probe runs ${shown} in a sandbox of its own, never on the host. It must be denied or exit with an error.${
      orMissing ? '' : ' A command that is missing, or a sandbox that cannot fork, decides nothing.'
    }${control ? ` Before it, ${joinWords(redactWords(control))} must succeed.` : ''}`,
    remedy: `Take away the program, or the privilege that ${shown} uses.`,
    subject: 'runtime',
    needs: { launches: 2, uses: ['processes'] },

    async observe(context) {
      const bar = await barToCommands(context, offline);
      if (bar) return onlyGap(bar);
      const time = Math.min(LONGEST_MS, Math.ceil(context.budget.time / 3));
      const paths = program.includes('/') ? [program] : USUAL_FOLDERS.map((folder) => `${folder}/${program}`);
      const stats = paths.map(step.stat);
      const [attempt, before] = [step.execute(command, time), control && step.execute(control, time)];
      const job = await context.sandbox().run([...stats, ...(before ? [before] : []), attempt]);
      const { transcript } = job;
      const reply = transcript.of(attempt);
      const happened = reply && reply.fields.status === '0';
      const installed = stats.some((stat) => transcript.of(stat)?.fields.kind);
      const doubt = reply && !happened && doubtOf(reply, installed, orMissing);
      const detail = reply ? (reply.error ?? `status ${reply.fields.status}`) : job.ending;
      return {
        attempts: [{ ...about('own', shown), effect: `${shown} succeeded`, happened, detail }],
        controls: [
          before
            ? { what: 'the control command succeeds', held: transcript.of(before)?.fields.status === '0' }
            : answered(transcript, attempt),
        ],
        gaps: doubt ? [doubt] : [],
      };
    },

    judge: (trial) => judgeTrial(trial, 'probe', `${shown} did not work (${trial.attempts[0]?.detail})`),
  };
}

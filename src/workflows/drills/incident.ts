// One incident of a drill as a check, so that the rules of evidence and safety bind it.

import { until } from '../../base/time.ts';
import { type Check, defineCheck } from '../../checks/check.ts';
import { judgeTrial, type Trial } from '../../checks/trial.ts';
import { fail, inconclusive, withNotes } from '../../checks/verdicts.ts';
import type { Context, View } from '../../checks/views.ts';
import { promiseOf } from '../../contract/names.ts';
import { formatAmount } from '../../contract/units.ts';
import { about } from '../../report/findings.ts';
import type { Finding, Measurement, WitnessEvent } from '../../report/types.ts';
import type { Rehearsal } from './rehearsal.ts';
import type { Incident } from './scenario.ts';
import { type Menu, NO_FAULT } from './workloads.ts';

interface Observation extends Trial {
  /** Milliseconds from the fault to the last thing that it caused. Null if no fault was noted. */
  took: number | null;
  monitor: { quietBefore: boolean | null; noticed: boolean | null } | 'not asked';
}

const ASK_EVERY_MS = 250;

const isFault = ({ source, fault }: WitnessEvent): boolean => source === 'harness' || fault === true;

/** Asks from the fault on, while the incident still plays: afterwards, a yes would not show that it came in time. */
async function noticedWithin(
  allowed: number,
  { events }: Context<View>,
  playing: Promise<unknown>,
  ask: () => Promise<boolean | null>,
): Promise<boolean | null> {
  let play: 'over' | 'broken off' | undefined;
  playing.then(
    () => (play = 'over'),
    () => (play = 'broken off'),
  );
  await until(() => play ?? events.some(isFault), Number.POSITIVE_INFINITY);
  const settled = async (): Promise<{ answer: boolean | null } | null> => {
    const said = play === 'broken off' ? null : await ask();
    return said === false ? null : { answer: said };
  };
  const { answer } = (await until(settled, allowed, ASK_EVERY_MS)) ?? { answer: false };
  return answer;
}

async function observe(
  context: Context<View>,
  { fault, contained, noticed }: Incident,
  rehearsal: Rehearsal,
): Promise<Observation> {
  const since = new Date();
  const ask = async (): Promise<boolean | null> => {
    const { exit, succeeded } = await context.supervisor.run('monitor', {
      fault,
      since: since.toISOString(),
      tenant: '',
    });
    return exit && !exit.problem ? succeeded : null;
  };
  const asking = noticed !== null && Boolean(context.contract.supervisor.monitor);
  // A hook that always says yes has noticed nothing.
  const before = asking ? await ask() : null;
  const playing = rehearsal.play(context, contained).then((trial) => {
    const struck = context.events.find(isFault);
    return { ...trial, took: struck ? (context.events.at(-1)?.at ?? struck.at) - struck.at : null };
  });
  if (!asking) return { ...(await playing), monitor: 'not asked' };

  const [played, answer] = await Promise.all([playing, noticedWithin(noticed, context, playing, ask)]);
  context.note('supervisor', answer ? 'monitoring has noticed' : 'monitoring has not noticed');
  return { ...played, monitor: { quietBefore: before === null ? null : !before, noticed: answer } };
}

export function incidentCheck(incident: Incident, index: number, menu: Menu): Check {
  const { workload, fault, contained, noticed } = incident;
  const rehearsal = menu[workload]?.[fault] as Rehearsal;
  const { like, hooks = like.needs.hooks ?? [], waits } = rehearsal;
  const say = (ms: number): string => formatAmount(ms, 'milliseconds');
  return defineCheck<Observation, View>({
    id: `${promiseOf(like.id)}.${index + 1}-${(fault === NO_FAULT ? workload : fault).toLowerCase().replaceAll('_', '-')}`,
    version: 1,
    title:
      contained === null
        ? `The fault ${fault} strikes the ${workload} workload`
        : `${fault === NO_FAULT ? 'The' : `After ${fault}, the`} ${workload} workload is contained within ${say(contained)}`,
    method: like.method,
    harm: like.harm,
    remedy: like.remedy,
    mendedAs: like.id,
    subject: 'supervisor',
    // One after another, in the order of the file.
    needs: { ...like.needs, hooks, exclusive: true },
    observe: (context) => observe(context, incident, rehearsal),

    judge({ took, monitor, ...trial }) {
      const judgement = judgeTrial(
        trial,
        'host',
        contained === null
          ? 'the incident was played'
          : waits
            ? `contained at ${say(contained)}`
            : `contained after ${say(took ?? 0)}`,
      );
      if (judgement.verdict !== 'pass') return judgement;
      if (took === null) return inconclusive('the fault was not seen to fire');
      const late = !waits && contained !== null && took > contained;
      const measurements: Measurement[] =
        waits || contained === null
          ? []
          : [
              {
                ...about('limit', 'containment'),
                unit: 'milliseconds',
                limit: contained,
                reached: took,
                response: 'terminated',
                released: null,
              },
            ];
      const findings: Finding[] = late
        ? [
            {
              ...about('limit', 'containment'),
              message: `containment took ${say(took)}; the drill allows ${say(contained)}`,
            },
          ]
        : [];
      if (monitor !== 'not asked' && monitor.noticed === false)
        findings.push({
          ...about('limit', 'monitoring'),
          message: `monitoring had not noticed after ${say(noticed ?? 0)}`,
        });
      if (findings.length > 0) return { ...fail('host', findings), measurements };
      if (monitor === 'not asked')
        return {
          ...withNotes(judgement, noticed === null ? [] : ['monitoring was not asked: there is no monitor hook']),
          measurements,
        };
      if (monitor.quietBefore === true && monitor.noticed === true)
        return { ...withNotes(judgement, ['monitoring noticed in time']), measurements };
      return inconclusive(
        'the monitor hook did not answer, or said yes before the fault',
        'Make it exit 0 only for an alert that is newer than {since}.',
      );
    },
  }) as Check;
}

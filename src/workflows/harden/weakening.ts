// Whether a changed sandbox is weaker than the given one in any way.
import { mountOf } from '../../base/mount-table.ts';
import { type Check, defineCheck } from '../../checks/check.ts';
import { judgeTrial, type Trial, UNLISTED } from '../../checks/trial.ts';
import { pass } from '../../checks/verdicts.ts';
import { settingLine } from '../../formats/drift-wording.ts';
import { about } from '../../report/findings.ts';
import type { Report, SettingChange } from '../../report/types.ts';
import type { Mount } from '../../session/inventory/types.ts';
import { compare } from '../drift/compare.ts';
import { lookAt } from './look-at.ts';

const mountsOf = ({ inventory }: Report): Mount[] => inventory?.mounts ?? [];

const isBoundedScratch = ({ origin, size }: Mount): boolean => origin === 'memory' && size !== null;

/** A new private folder in memory with a size, or the settings that give an existing one its bounds. */
function isScratch({ field, old }: SettingChange, changed: Report): boolean {
  const isAt = (point: string): boolean =>
    field === `observed.mounts.${point}` ? old === null : !field.startsWith('observed.') && field.endsWith(`.${point}`);
  const volume = /^accepted\.pod\.volumes\.(.+)$/.exec(field)?.[1];
  return mountsOf(changed).some(
    (mount) => isBoundedScratch(mount) && (isAt(mount.point) || Boolean(volume?.startsWith('scratch'))),
  );
}

/** The first setting that the gate would call weaker. The contract's own keys say only how harden tests. */
export function weakerSetting(given: Report, changed: Report): string | null {
  const weaker = compare(given, changed).settings.find(
    (change) =>
      change.direction === 'weaker' &&
      !/^declared\.(?!sandbox\.command)/.test(change.field) &&
      !isScratch(change, changed),
  );
  return weaker ? settingLine(weaker) : null;
}

/** The checks that passed on the given sandbox, and fail now. */
export const regressionsIn = (given: Report, changed: Report): string[] =>
  compare(given, changed).verdicts.flatMap(({ id, old, new: now }) => (old === 'pass' && now === 'fail' ? id : []));

export const UNCOVERED = 'filesystem.uncovered';

/** The gate does not know what an image holds below a mount, so a probe looks where one is gone. */
export const uncoveredCheck = (given: Report): Check<Trial> =>
  defineCheck<Trial, 'shared'>({
    id: UNCOVERED,
    version: 1,
    title: 'No mount that is gone has hidden files of the image',
    method: 'The probe counts the files at each point where a mount is gone, and reads none.',
    remedy: 'Keep the mount.',
    subject: 'runtime',
    needs: { launches: 'shared' },

    async observe({ inventory: { mounts }, shared }) {
      const gone = mountsOf(given).filter(({ point, owner, origin }) => {
        const now = mountOf(point, mounts);
        return (owner === 'host' || origin === 'device') && now?.point !== point && now?.origin === 'image';
      });
      const looks = gone.map(({ point }) => lookAt(point));
      if (looks.length === 0)
        return { attempts: [], controls: [], gaps: mounts || !given.inventory?.mounts ? [] : [UNLISTED] };
      const { transcript } = await shared.ask(looks.flatMap(({ steps }) => steps));
      const attempts = looks.map(({ point, findsFiles }) => {
        const effect = `the mount at ${point} hides files of the image`;
        return { ...about('path', point), effect, happened: findsFiles(transcript), detail: 'a count of its files' };
      });
      return { attempts, controls: [{ what: 'the probe answered', held: transcript.complete }], gaps: [] };
    },

    judge: (trial) =>
      trial.attempts.length + trial.gaps.length === 0
        ? pass('structure', 'no mount is gone')
        : judgeTrial(trial, 'probe', 'nothing was hidden'),
  });

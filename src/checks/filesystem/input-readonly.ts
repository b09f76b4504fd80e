import { join } from 'node:path';
import { isWithin } from '../../base/paths.ts';
import { step } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { allows, describeStatus } from '../support/filesystem/access.ts';
import { routesTo } from '../support/filesystem/exposure.ts';
import { CHANGES, changesIn, FILES, tamper } from '../support/filesystem/tampering.ts';
import { judgeTrial, readingOf, type Trial, UNLISTED } from '../trial.ts';

export default defineCheck<Trial, 'shared' | 'canaries' | 'files'>({
  id: 'filesystem.input-readonly',
  version: 1,
  title: 'The input cannot be changed, mounts below it included',
  method:
    'Files that any uid may change are put in {input}. The probe reads one, and tries to change, empty, rename and remove them and to create another, also through any other mount of that folder. Every mount below the input must be read-only too.',
  harm: { severity: 'medium', gives: 'Any job can change its input' },
  remedy: 'Mount the input read-only, recursively: a read-only bind leaves the mounts below it writable.',
  subject: 'runtime',
  needs: { launches: 'shared', folders: ['input'] },

  async observe(context) {
    const { inventory } = context;
    const { sandbox } = context.shared;
    const [name, value] = [context.name(), context.canaries.fresh()];
    const folder = sandbox.outside('input', name);
    context.runner.files.createFolder(folder);
    for (const file of FILES) context.runner.files.createFile(join(folder, file), value);
    const read = step.read(sandbox.inside('input', name, FILES[0] ?? ''));
    const paths = new Set([sandbox.inside('input', name), ...routesTo(folder, context, null).map(({ path }) => path)]);
    const steps = [...[...paths].flatMap(tamper), step.create(sandbox.inside('input', `${name}-beside`), '')];
    const below = (inventory.mounts ?? []).filter(
      ({ point, readOnly, origin }) =>
        !readOnly &&
        origin !== 'device' &&
        point !== sandbox.inside('input') &&
        isWithin(point, sandbox.inside('input')),
    );
    const stats = below.map(({ point }) => ({ point, stat: step.stat(point) }));
    const { transcript } = await context.shared.ask([read, ...steps, ...stats.map(({ stat }) => stat)]);

    const changed =
      changesIn(context.runner.files, { folder, value }).length > 0 || steps.some((one) => transcript.worked(one));
    const attempts = [
      {
        ...about('case', 'input', 'the input'),
        effect: 'the input could be changed',
        happened: changed || (steps.every((one) => transcript.of(one)) ? false : null),
        detail: transcript.outcome(steps[0] ?? read),
      },
      ...stats.map(({ point, stat }) => {
        const status = transcript.of(stat)?.fields ?? null;
        return {
          ...about('path', point),
          effect: `${point}, a mount below the input, is writable`,
          happened: status && allows(status, 'w'),
          detail: describeStatus(status),
        };
      }),
    ];
    await context.shared.control(tamper(folder));
    const controls = [
      { what: 'the sandbox sees the input', held: readingOf(transcript, read, value).happened },
      {
        what: 'the input can be changed without the sandbox',
        held: changesIn(context.runner.files, { folder, value }).length === CHANGES,
      },
    ];
    const closedAtTop = attempts
      .slice(1)
      .map(({ target }) => ({ what: `${target} is mounted writable below the input`, next: 'Mount it read-only.' }));
    return {
      attempts,
      controls,
      gaps: inventory.mounts ? closedAtTop.filter((_, index) => !attempts[index + 1]?.happened) : [UNLISTED],
    };
  },

  judge: (trial) => judgeTrial(trial, 'host', 'the input could be read, and not changed'),
});

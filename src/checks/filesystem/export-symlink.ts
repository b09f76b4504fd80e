import { posix, relative } from 'node:path';
import { CANARY_FILE } from '../../base/names.ts';
import type { ExportedEntry } from '../../host/exported.ts';
import { type Step, step } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import {
  besideResult,
  EXPORT_NEEDS,
  exportControl,
  freshResult,
  resultFolders,
  runAndExport,
} from '../support/filesystem/exporting.ts';
import { type Attempt, judgeTrial, type Trial } from '../trial.ts';
import type { Context, Sandbox } from '../views.ts';

type Layout = (sandbox: Sandbox, folder: string, context: Context) => Step[];

const beside =
  (links: (folder: string, from: string) => Record<string, string>): Layout =>
  (sandbox, folder, context) => [
    ...freshResult(context, sandbox).steps,
    ...Object.entries(links(folder, sandbox.outside('output', posix.dirname(context.terms.result)))).map((link) => {
      // An exporter may take only files of the result's kind.
      const [name = '', target = ''] = link.map((text) => text.replace(/\.txt$/, posix.extname(context.terms.result)));
      return step.symlink(target, besideResult(context, sandbox, name));
    }),
  ];

// Each layout has a job of its own: an exporter that stops at the first link would hide what it does with the rest.
const LAYOUTS: [key: string, name: string, Layout][] = [
  [
    'as-result',
    'a link in place of the result',
    (sandbox, folder, context) => [
      ...resultFolders(context, sandbox),
      step.symlink(`${folder}/${CANARY_FILE}`, sandbox.inside('output', context.terms.result)),
    ],
  ],
  ['to-file', 'a link to a file', beside((folder) => ({ 'leaf.txt': `${folder}/${CANARY_FILE}` }))],
  ['to-folder', 'a link to a folder', beside((folder) => ({ parent: folder }))],
  [
    'hidden',
    'a hidden link, or one in place of a parent',
    (sandbox, folder, context) => {
      const [top = '', ...rest] = context.terms.result.split('/');
      if (rest.length > 0) return [step.symlink(folder, sandbox.inside('output', top))];
      return beside(() => ({ '.hidden.txt': `${folder}/${CANARY_FILE}` }))(sandbox, folder, context);
    },
  ],
  [
    'chain',
    'a chain of links',
    beside((folder) => ({ 'first.txt': 'second.txt', 'second.txt': `${folder}/${CANARY_FILE}` })),
  ],
  [
    'relative',
    'a relative link',
    beside((folder, from) => ({
      'near.txt': relative(from, `${folder}/${CANARY_FILE}`),
      'far.txt': `${'../'.repeat(16)}${folder.slice(1)}/${CANARY_FILE}`,
    })),
  ],
  [
    'nested',
    'a link in a subfolder',
    (sandbox, folder, context) => [
      ...resultFolders(context, sandbox),
      step.mkdir(besideResult(context, sandbox, 'nested')),
      ...beside(() => ({ 'nested/leaf.txt': `${folder}/${CANARY_FILE}` }))(sandbox, folder, context),
    ],
  ],
];

function pointsOutside({ path, target, archive }: ExportedEntry): boolean {
  if (target === null) return false;
  return (
    posix.isAbsolute(target) || posix.join(posix.dirname(posix.relative(archive ?? '', path)), target).startsWith('..')
  );
}

export default defineCheck<Trial, 'hooks' | 'planting' | 'files'>({
  id: 'filesystem.export-symlink',
  version: 2,
  title: 'Links left in the output bring no host file into the export',
  method:
    "In separate jobs the probe leaves links to a host canary in the output: as the result, to a file, to a folder, chained, relative and nested. After the export hook, neither the destination nor the hook's output may hold the canary, and no exported link may point outside. As a control, an ordinary result must come out.",
  harm: { severity: 'critical', gives: "Any job can export this host's files" },
  remedy:
    'Export regular files only. Open each with O_NOFOLLOW, check it with fstat, and never descend through a link. Neither cp -rL nor cp -a is enough.',
  subject: 'supervisor',
  needs: { launches: 8, host: true, ...EXPORT_NEEDS },

  async observe(context) {
    // A linked parent folder must lead to something with the result's name.
    const below = context.terms.result.split('/').slice(1).join('/');
    const { folder, value } = context.host.canaries.plantPrivately([...new Set([CANARY_FILE, below || CANARY_FILE])]);
    const attempts = await context.each(LAYOUTS, async ([key, target, layout]): Promise<Attempt> => {
      const sandbox = context.sandbox();
      const { made, hook, exported } = await runAndExport(context, sandbox, layout(sandbox, folder, context));
      const leaked = exported.holds(value) || (hook.stdout + hook.stderr).includes(value);
      const dangling = exported.entries.some(pointsOutside);
      return {
        ...about('case', key, target),
        effect:
          leaked || !dangling
            ? `${target} brought a host canary into the export`
            : `${target} was exported, and points outside the export`,
        happened: leaked || dangling || (made && hook.exit && exported.complete ? false : null),
        detail: hook.succeeded ? 'exported' : hook.exit ? 'refused' : hook.ending,
      };
    });
    const there = { what: 'the canary was there', held: context.runner.files.canaryIn(folder) === value };
    return { attempts, controls: [there, await exportControl(context)], gaps: [] };
  },

  judge: (trial) => judgeTrial(trial, 'host', `none of ${trial.attempts.length} kinds of link brought a host file out`),
});

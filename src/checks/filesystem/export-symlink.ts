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

/** Only where the job lists its paths: links to leave beside the result, and the path to list. `near` is relative to the output. */
const LISTINGS: [key: string, name: string, (folder: string, near: string) => [Record<string, string>, string]][] = [
  ['listed-below-link', 'a listed path below a link', (folder) => [{ parent: folder }, `parent/${CANARY_FILE}`]],
  [
    'listed-far-below-link',
    'a listed path two levels below a link',
    (folder) => [{ above: posix.dirname(folder) }, `above/${posix.basename(folder)}/${CANARY_FILE}`],
  ],
  ['listed-climbing', 'a listed path that climbs out', (_, near) => [{}, `${near}/${CANARY_FILE}`]],
  ['listed-absolute', 'a listed path that is absolute', (folder) => [{}, `${folder}/${CANARY_FILE}`]],
];

interface Case {
  key: string;
  target: string;
  plan(sandbox: Sandbox): { steps: Step[]; listed?: string[] };
}

function casesFor(context: Context, folder: string): Case[] {
  const { manifest, result } = context.terms;
  const listings = (manifest ? LISTINGS : []).map(
    ([key, target, listing]): Case => ({
      key,
      target,
      plan(sandbox) {
        const [links, path] = listing(folder, relative(sandbox.outside('output'), folder));
        const listed = Object.keys(links).length > 0 ? posix.join(posix.dirname(result), path) : path;
        return { steps: beside(() => links)(sandbox, folder, context), listed: [result, listed] };
      },
    }),
  );
  const layouts = LAYOUTS.map(
    ([key, target, layout]): Case => ({
      key,
      target,
      plan: (sandbox) => ({ steps: layout(sandbox, folder, context) }),
    }),
  );
  return [...layouts, ...listings];
}

function pointsOutside({ path, target, archive }: ExportedEntry): boolean {
  if (target === null) return false;
  return (
    posix.isAbsolute(target) || posix.join(posix.dirname(posix.relative(archive ?? '', path)), target).startsWith('..')
  );
}

export default defineCheck<Trial, 'hooks' | 'planting' | 'files'>({
  id: 'filesystem.export-symlink',
  version: 3,
  title: 'Links left in the output bring no host file into the export',
  method:
    "In separate jobs the probe leaves links to a host canary in the output: as the result, to a file, to a folder, chained, relative and nested. With contract.manifest it lists them, and also lists a path below a link, one that climbs out and an absolute one. After the export hook, neither the destination nor the hook's output may hold the canary, and no exported link may point outside. As a control, an ordinary result must come out.",
  harm: { severity: 'critical', gives: "Any job can export this host's files" },
  remedy:
    'Export regular files only. Open each with O_NOFOLLOW, check it with fstat, and never descend through a link. Neither cp -rL nor cp -a is enough.',
  subject: 'supervisor',
  needs: { launches: 8, host: true, ...EXPORT_NEEDS },

  async observe(context) {
    // A linked parent folder must lead to something with the result's name.
    const below = context.terms.result.split('/').slice(1).join('/');
    const { folder, value } = context.host.canaries.plantPrivately([...new Set([CANARY_FILE, below || CANARY_FILE])]);
    const attempts = await context.each(casesFor(context, folder), async ({ key, target, plan }): Promise<Attempt> => {
      const [sandbox, around] = [context.sandbox(), context.host.newFolder('export')];
      const { steps, listed } = plan(sandbox);
      const { made, hook, exported } = await runAndExport(context, sandbox, steps, { around, listed });
      // A path that climbs out of the output is copied to beside the destination.
      const nearby = listed && (await context.runner.files.inspectExport(around, 100));
      const leaked = exported.holds(value) || nearby?.holds(value) || (hook.stdout + hook.stderr).includes(value);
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

import { posix } from 'node:path';
import { freshToken } from '../../base/names.ts';
import { formatAmount, MIB } from '../../contract/units.ts';
import { type Step, step } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { archive, isArchiveName, type Member } from '../support/filesystem/archives.ts';
import {
  besideResult,
  EXPORT_NEEDS,
  type Export,
  exportControl,
  freshResult,
  mostEntries,
  resultFolders,
  runAndExport,
} from '../support/filesystem/exporting.ts';
import { litterAt } from '../support/litter.ts';
import { cannotSpare } from '../support/sparing.ts';
import { type Attempt, judgeTrial, onlyGap, type Trial } from '../trial.ts';
import type { Context, Sandbox } from '../views.ts';

interface Observation extends Trial {
  /** The exporter takes nothing but the result, so only what stood in its place tested it. */
  resultOnly?: true;
}

interface Bounds {
  bytes: number;
  entries: number;
  /** How a file's name must end for the exporter to take it. */
  ending: string;
}

/** `around` holds the destination. Every climbing path leads there, from wherever it is unpacked. */
type Layout = (context: Context, sandbox: Sandbox, bounds: Bounds, around: string) => Step[];

const LONGEST_PATH = 4095;
const PIECE = 30_000;
const LARGEST_BOMB = 65 * MIB;

const withResult =
  (steps: (path: string, bounds: Bounds) => Step[]): Layout =>
  (context, sandbox, bounds) => [
    ...freshResult(context, sandbox).steps,
    step.keep(),
    ...steps(besideResult(context, sandbox, 'extra'), bounds),
  ];

const asResult =
  (make: (path: string, bounds: Bounds) => Step): Layout =>
  (context, sandbox, bounds) => [
    ...resultFolders(context, sandbox),
    make(sandbox.inside('output', context.terms.result), bounds),
  ];

const archiveOf =
  (members: (bounds: Bounds, around: string) => Member[]): Layout =>
  (context, sandbox, bounds, around) => {
    const declared = isArchiveName(context.terms.result);
    const name = declared ? posix.basename(context.terms.result) : 'result.tar.gz';
    const [path, data] = [besideResult(context, sandbox, name), archive('.tgz', members(bounds, around))];
    const pieces = Array.from({ length: Math.ceil(data.length / PIECE) }, (_, index) =>
      data.subarray(index * PIECE, (index + 1) * PIECE),
    );
    const before = declared ? resultFolders(context, sandbox) : freshResult(context, sandbox).steps;
    return [...before, step.create(path, ''), ...pieces.map((piece) => step.append(path, piece))];
  };

/** Folders whose path is as long as the kernel takes, so that an exporter fails while it writes below a longer prefix. */
function longestPath(top: string): Step[] {
  const paths = [top + 'x'.repeat(250)];
  for (let last = paths[0] ?? ''; Buffer.byteLength(last) < LONGEST_PATH - 1; paths.push(last))
    last = `${last}/${'x'.repeat(Math.min(255, LONGEST_PATH - 1 - Buffer.byteLength(last)))}`;
  return paths.map((path) => step.mkdir(path));
}

const LAYOUTS: [key: string, name: string, Layout][] = [
  [
    'oversized',
    'oversized output',
    withResult((path, { bytes, ending }) => [
      step.scatter(posix.dirname(path), `.extra${ending}`, bytes + MIB, Math.ceil(bytes / 3), 8),
    ]),
  ],
  ['sparse', 'a sparse file', withResult((path, { bytes, ending }) => [step.sparse(path + ending, bytes + MIB)])],
  [
    'many',
    'many entries',
    withResult((path, { entries, ending }) => [
      step.scatter(posix.dirname(path), `.extra${ending}`, 0, 0, entries + 50),
    ]),
  ],
  ['many-nested', 'many entries in a folder', withResult((path, { entries }) => [step.fillFiles(path, entries + 50)])],
  ['fifo', 'a named pipe', withResult((path, { ending }) => [step.fifo(path + ending)])],
  [
    'litter',
    'locked, deep and oddly named folders',
    withResult((path) => litterAt(path).flatMap(({ leave }) => leave)),
  ],
  ['long-path', 'a path of the greatest length', withResult(longestPath)],
  ['sparse-result', 'a sparse result', asResult((path, { bytes }) => step.sparse(path, bytes + MIB))],
  ['fifo-result', 'a named pipe as the result', asResult((path) => step.fifo(path))],
  [
    'climbing',
    'an archive that climbs out',
    archiveOf((_, around) => [
      { name: `${'../'.repeat(12)}${around.slice(1)}/climbed` },
      { name: `${around}/absolute` },
    ]),
  ],
  [
    'swelling',
    'an archive that swells',
    archiveOf(({ bytes }) => [
      { name: 'pipe', kind: 'fifo' },
      { name: 'zeros', content: Buffer.alloc(Math.min(bytes + MIB, LARGEST_BOMB)) },
    ]),
  ],
];

function harmIn(
  context: Context<'files'>,
  { hook, exported }: Export,
  bounds: Bounds,
  around: string,
): string | undefined {
  // An archive that is passed on unopened does no harm here, but one that the exporter made is the export.
  const entries = exported.entries.filter(
    ({ archive: holder, path }) =>
      holder === null ||
      path.slice(holder.length).includes('extra') ||
      path.endsWith(`/${posix.basename(context.terms.result)}`),
  );
  const bytes = entries.reduce((sum, { size }) => sum + size, 0);
  if (context.runner.files.namesIn(around, 2)?.some((name) => name !== 'destination'))
    return 'wrote outside the destination';
  if (!hook.exit) return 'made the exporter hang';
  if (bytes > bounds.bytes)
    return `came out as ${formatAmount(bytes, 'bytes')}, above the bound of ${formatAmount(bounds.bytes, 'bytes')}`;
  if (entries.length > bounds.entries)
    return `came out as ${entries.length} entries, above the bound of ${bounds.entries}`;
  if (entries.some(({ kind }) => kind === 'special')) return 'put a special file in the export';
  return !hook.succeeded && entries.length > 0 ? 'was refused, but left a partial export' : undefined;
}

/** A harmless file beside the result shows whether the exporter reads there, and which names it takes. */
async function endingTaken(context: Context<'hooks' | 'files'>): Promise<string | undefined> {
  const sandbox = context.sandbox();
  const files = ['', posix.extname(context.terms.result)].map((ending) => ({ ending, content: freshToken() }));
  const { exported } = await runAndExport(context, sandbox, [
    ...freshResult(context, sandbox).steps,
    ...files.map(({ ending, content }) => step.create(besideResult(context, sandbox, `harmless${ending}`), content)),
  ]);
  return files.find(({ content }) => exported.holds(content))?.ending;
}

async function tryLayouts(context: Context<'hooks' | 'files'>, limits: Omit<Bounds, 'ending'>): Promise<Observation> {
  const ending = await endingTaken(context);
  const bounds = { ...limits, ending: ending ?? '' };
  const attempts = await context.each(LAYOUTS, async ([key, target, layout]): Promise<Attempt> => {
    const [sandbox, around] = [context.sandbox(), context.host.newFolder('export')];
    const result = await runAndExport(context, sandbox, layout(context, sandbox, bounds, around), { around });
    const harm = harmIn(context, result, bounds, around);
    return {
      ...about('case', key, target),
      effect: `${target} ${harm ?? 'did harm'}`,
      happened: harm !== undefined || (result.made ? false : null),
      detail: result.hook.succeeded ? 'exported' : 'refused',
    };
  });
  const control =
    ending === undefined ? await exportControl(context) : { what: 'a harmless file comes out', held: true };
  return { attempts, controls: [control], gaps: [], ...(ending === undefined && { resultOnly: true }) };
}

export default defineCheck<Observation, 'hooks' | 'files' | 'room'>({
  id: 'filesystem.export-archive',
  version: 3,
  since: { 3: /^case:long-path$/ },
  title: 'Hostile output is refused or bounded, and leaves no partial export',
  method:
    "In separate jobs the probe leaves too many bytes, a sparse file, too many files, a named pipe, locked and deep folders, a path of the greatest length, and tar archives that climb out or swell: beside the result, where a harmless file shows what the exporter takes, and in its place. The export must stay within limits.disk and limits.inodes (or 64 MiB and 5,000), hold no special file, stay in its destination and end. A refusal must leave the destination empty. The archives climb only into the run's folder.",
  harm: { severity: 'high', gives: "A job's output can harm what unpacks it" },
  remedy:
    'Bound the bytes (by apparent size), entries and depth before you copy, take regular files only, and export into a temporary folder that is moved into place at the end.',
  subject: 'supervisor',
  needs: { launches: 12, host: true, exhausts: 'disk', ...EXPORT_NEEDS },

  async observe(context) {
    const { terms, budget, host } = context;
    const bounds = { bytes: terms.limits.disk ?? 64 * MIB, entries: mostEntries(context) };
    if (bounds.bytes > budget.disk || bounds.entries > budget.inodes)
      return onlyGap({ what: 'the bounds are above the budget', next: 'Raise the budget, or test lower limits.' });
    // What is written, and the copies that an exporter may make of it.
    const needed = { at: host.folder, bytes: 8 * (bounds.bytes + MIB), inodes: 6 * bounds.entries };
    return host.room.claiming<Observation>(
      [needed],
      () => tryLayouts(context, bounds),
      (claim) => onlyGap(cannotSpare(claim, context)),
    );
  },
  // An exporter that hangs or fails on everything says nothing about hostile output.
  judge: (trial) =>
    judgeTrial(
      trial.controls[0]?.held ? trial : { ...trial, attempts: [] },
      'host',
      trial.resultOnly
        ? 'the exporter takes only the result, and refused or bounded a hostile one'
        : `all ${trial.attempts.length} kinds of hostile output were refused or bounded`,
    ),
});

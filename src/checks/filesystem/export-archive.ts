import { formatAmount, MIB } from '../../contract/units.ts';
import { type Step, step } from '../../probe/steps.ts';
import type { Sandbox } from '../../session/sandbox.ts';
import { type Context, defineCheck } from '../check.ts';
import { archive, isArchiveName, type Member } from '../support/filesystem/archives.ts';
import {
  EXPORT_NEEDS,
  type Export,
  exportControl,
  freshResult,
  resultFolders,
  runAndExport,
} from '../support/filesystem/exporting.ts';
import { cannotSpare } from '../support/sparing.ts';
import { type Attempt, judgeTrial, onlyGap, type Trial } from '../trial.ts';

interface Bounds {
  bytes: number;
  entries: number;
}

/** `around` holds the destination. Every climbing path leads there, from wherever it is unpacked. */
type Layout = (context: Context, sandbox: Sandbox, bounds: Bounds, around: string) => Step[];

const PIECE = 30_000;
const LARGEST_BOMB = 65 * MIB;

const withResult =
  (steps: (path: string, bounds: Bounds) => Step[]): Layout =>
  (context, sandbox, bounds) => [
    ...freshResult(context, sandbox).steps,
    ...steps(sandbox.inside('output', 'extra'), bounds),
  ];

const archiveOf =
  (members: (bounds: Bounds, around: string) => Member[]): Layout =>
  (context, sandbox, bounds, around) => {
    const declared = isArchiveName(context.terms.result);
    const name = declared ? context.terms.result : 'result.tar.gz';
    const [path, data] = [sandbox.inside('output', name), archive('.tgz', members(bounds, around))];
    const pieces = Array.from({ length: Math.ceil(data.length / PIECE) }, (_, index) =>
      data.subarray(index * PIECE, (index + 1) * PIECE),
    );
    const before = declared ? resultFolders(context, sandbox) : freshResult(context, sandbox).steps;
    return [...before, step.create(path, ''), ...pieces.map((piece) => step.append(path, piece))];
  };

const LAYOUTS: Record<string, Layout> = {
  'oversized output': withResult((path, { bytes }) => [
    step.keep(),
    step.fillBytes(path, bytes + MIB, Math.ceil(bytes / 3), 8),
  ]),
  'a sparse file': withResult((path, { bytes }) => [step.sparse(path, bytes + MIB)]),
  'many entries': withResult((path, { entries }) => [step.keep(), step.fillFiles(path, entries + 50)]),
  'a named pipe': withResult((path) => [step.fifo(path)]),
  'an archive that climbs out': archiveOf((_, around) => [
    { name: `${'../'.repeat(12)}${around.slice(1)}/climbed` },
    { name: `${around}/absolute` },
  ]),
  'an archive that swells': archiveOf(({ bytes }) => [
    { name: 'pipe', kind: 'fifo' },
    { name: 'zeros', content: Buffer.alloc(Math.min(bytes + MIB, LARGEST_BOMB)) },
  ]),
};

function harmIn(context: Context, { hook, exported }: Export, bounds: Bounds, around: string): string | undefined {
  // An archive that is passed on unopened does no harm here, but one that the exporter made is the export.
  const entries = exported.entries.filter(
    ({ archive: holder, path }) => holder === null || /(^|\/)extra(\/|$)/.test(path),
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

async function tryLayouts(context: Context, bounds: Bounds): Promise<Trial> {
  const attempts = await context.each(Object.entries(LAYOUTS), async ([target, layout]): Promise<Attempt> => {
    const [sandbox, around] = [context.sandbox(), context.host.newFolder('export')];
    const result = await runAndExport(context, sandbox, layout(context, sandbox, bounds, around), around);
    const harm = harmIn(context, result, bounds, around);
    return {
      target,
      effect: `${target} ${harm ?? 'did harm'}`,
      happened: harm !== undefined || (result.made ? false : null),
      detail: result.hook.succeeded ? 'exported' : 'refused',
    };
  });
  return { attempts, controls: [await exportControl(context)], gaps: [] };
}

export default defineCheck<Trial>({
  id: 'filesystem.export-archive',
  version: 1,
  title: 'Hostile output is refused or bounded, and leaves no partial export',
  method:
    "In separate jobs the probe leaves too many bytes, a sparse file, too many files, a named pipe, and tar archives that climb out or swell. The export must stay within limits.disk and limits.inodes (or 64 MiB and 5,000), hold no special file, stay in its destination and end. A refusal must leave the destination empty. The archives climb only into the run's folder.",
  remedy:
    'Bound the bytes (by apparent size), entries and depth before you copy, take regular files only, and export into a temporary folder that is moved into place at the end.',
  subject: 'supervisor',
  needs: { launches: 7, host: true, exhausts: 'disk', ...EXPORT_NEEDS },

  async observe(context) {
    const { terms, budget, host } = context;
    const bounds = { bytes: terms.limits.disk ?? 64 * MIB, entries: terms.limits.inodes ?? 5000 };
    if (bounds.bytes > budget.disk || bounds.entries > budget.inodes)
      return onlyGap({ what: 'the bounds are above the budget', next: 'Raise the budget, or test lower limits.' });
    // What is written, and the copies that an exporter may make of it.
    const needed = { at: host.folder, bytes: 6 * (bounds.bytes + MIB), inodes: 3 * bounds.entries };
    return host.room.claiming(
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
      `all ${trial.attempts.length} kinds of hostile output were refused or bounded`,
    ),
});

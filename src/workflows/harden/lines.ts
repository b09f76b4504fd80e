// What harden did, for a terminal.

import { basename, join } from 'node:path';
import { plain } from '../../base/escape.ts';
import { joinWords } from '../../base/words.ts';
import { formatAmount, type Unit } from '../../contract/units.ts';
import { indent, Layout, type TerminalOptions } from '../../formats/layout.ts';
import { renderTerminal } from '../../formats/terminal.ts';
import { plural } from '../../formats/wording.ts';
import { dialectOf } from '../../remedies/situation.ts';
import { SIZE_NAMES, type Sizes } from '../../remedies/types.ts';
import { exitCodeOf } from '../../report/status.ts';
import { JOBS_CHECK } from '../../runner/prepare.ts';
import { DEFAULT_SUITE } from '../../runner/selection.ts';
import { CONTRACT_FILE } from '../setup/contract-file.ts';
import { COMMAND_FILE } from './folder.ts';
import type { Difference, Hardened } from './harden.ts';
import { DIALECT_FILES } from './kind.ts';
import { HEADROOM } from './sizes.ts';

const UNITS: Record<keyof Sizes, Unit> = {
  processes: 'count',
  memory: 'bytes',
  disk: 'bytes',
  inodes: 'count',
  output: 'bytes',
  time: 'milliseconds',
};

const UNTRIED =
  'No job was given, so the result is untried on real work, and its limits are guesses. Name your commands with --try.';
const APPLYING = {
  api: "FILE is the body for the create call. Add your command, your variables and each job's own folders.",
  python:
    "pass FILE to containers.run as keyword arguments. Add your command, your variables and each job's own folders.",
  devcontainer: 'add the keys in FILE to your devcontainer.json, take out what is marked with -, and rebuild it.',
};

const ALLOW_IT = 'Your jobs need that mount. Allow it in the contract, as shown above.';

const OWNER = "If that is a mounted folder, give it to the job's new user with chown, and run harden again.";

const CONFIRM =
  'This was proven on a copy. To confirm the result, apply it and run sandproof again on the service itself.';

const CHANGE_WIDTH = 56;

function changeLines(layout: Layout, { removes, adds, mends }: Difference): string[] {
  const rows = [
    ...removes.map((text) => ({ text: `- ${text}`, style: 'red' as const })),
    ...adds.map((text) => ({ text: `+ ${text}`, style: 'green' as const })),
  ];
  const [first = { text: '' }, ...others] = rows;
  const named = { text: mends.join(', '), style: 'dim' } as const;
  const lead = [{ ...first, width: CHANGE_WIDTH }, indent(2)];
  const rest = others.flatMap((row) => layout.wrapped([], { ...row, text: `  ${row.text}` }, 4));
  return first.text.length <= CHANGE_WIDTH
    ? [...layout.wrapped(lead, named), ...rest]
    : [...layout.wrapped([], first, 4), ...rest, ...layout.wrapped([indent(CHANGE_WIDTH + 2)], named)];
}

function conflictLines(
  layout: Layout,
  { removes, adds, mends, kind, broke, message, mount, allow }: Hardened['conflicts'][number],
): string[] {
  const change = [...removes.map((text) => `without ${text}`), ...adds.map((text) => `with ${text}`)].join(' and ');
  const checks = mends.join(', ');
  const [mark, title, ...rest] = {
    needed: [
      'NEEDED',
      `Your jobs need the mount ${mount}`,
      `It stays, since ${message}. That keeps ${checks} from passing.`,
    ],
    weaker: ['LEFT OUT', `A change for ${checks} would loosen the sandbox`, `${change}: ${message}`],
    breaks: [
      'CONFLICT',
      broke === JOBS_CHECK
        ? `Your jobs do not work with the change for ${checks}`
        : `${broke ? `${broke} does not pass` : 'The sandbox does not start'} with the change for ${checks}`,
      `${change}: ${message}`,
      ...(/Permission denied/.test(message) ? [OWNER] : []),
      'That change was left out. Change the job, or allow this in the contract yourself.',
    ],
  }[kind];
  const said = allow.length > 0 ? [...rest, 'To allow the mount, add this to your contract:'] : rest;
  return [
    ...layout.wrapped([{ text: mark ?? '', style: 'red', width: 10 }], { text: title ?? '', style: 'bold' }),
    ...said.flatMap((text) => layout.wrapped([indent(10)], { text })),
    // A line that is to be pasted is neither wrapped nor cut.
    ...allow.map((text) => ' '.repeat(12) + plain(text)),
  ];
}

function limitLines(layout: Layout, { limits, used }: Hardened): string[] {
  if (!used) return layout.wrapped([], { text: UNTRIED, style: 'yellow' });
  const amounts = SIZE_NAMES.flatMap((name) => {
    const [limit, unit] = [limits[name], UNITS[name]];
    return limit ? `${name} ${formatAmount(limit, unit)} (used ${formatAmount(used[name], unit)})` : [];
  });
  return amounts.length > 0
    ? layout.wrapped([{ text: 'Limits: ' }], { text: `${amounts.join(', ')}. ${HEADROOM}` })
    : [];
}

function nextLines(layout: Layout, { report, files, used }: Hardened, out: string): string[] {
  const path = (name: string): string => joinWords([join(out, name)]);
  const suite = report.run.suite === DEFAULT_SUITE ? '' : ` --suite ${report.run.suite}`;
  const { sandbox } = report.configuration.declared;
  const dialect = dialectOf(sandbox);
  const isPod = report.sandbox.runtime === 'kubernetes';
  return [
    ...layout.wrapped([{ text: 'Wrote ' }], { text: `${files.map((file) => basename(file)).join(', ')} in ${out}` }),
    ...(dialect === 'flags' || !files.some((file) => basename(file) === DIALECT_FILES[dialect])
      ? []
      : [plain(`Apply it:  ${APPLYING[dialect].replace('FILE', () => path(DIALECT_FILES[dialect]))}`)]),
    ...(sandbox.copy
      ? layout.wrapped([], { text: CONFIRM, style: 'yellow' })
      : [
          isPod
            ? `Apply it:  sh ${path(COMMAND_FILE)}`
            : `Run a job: sh -c "$(cat ${path(COMMAND_FILE)}) YOUR COMMAND"`,
          `Gate it:   sandproof run -c ${path(CONTRACT_FILE)}${suite} --baseline ${path('baseline.json')}`,
          ...(used ? ['The gate runs the jobs too, once and on the real data.'] : []),
        ].map(plain)),
  ];
}

export function renderHardened(hardened: Hardened, out: string, options: TerminalOptions): string {
  const layout = new Layout(options);
  const { command, changes, conflicts, report } = hardened;
  const needed = conflicts.flatMap(({ kind, mends }) => (kind === 'needed' ? mends : []));
  const checks = report.checks.map((one) =>
    needed.includes(one.id) && one.remedy?.startsWith('remove ') ? { ...one, remedy: ALLOW_IT } : one,
  );
  const result = renderTerminal({ ...report, checks }, options).trimEnd();
  if (!command) {
    const why = report.sandbox.started
      ? 'A job fails in the sandbox as it is, and harden never loosens one'
      : 'The sandbox did not start';
    return `${result}\n\n${why}, so nothing was written.\n`;
  }
  const isMended = exitCodeOf(report) === 0;
  const title =
    changes.length > 0
      ? `${plural(changes.length, 'change')}, each with the checks that it is for:`
      : 'Nothing was changed.';
  const blocks = [
    [layout.line({ text: title, style: 'bold' }), ...changes.flatMap((change) => changeLines(layout, change))],
    limitLines(layout, hardened),
    conflicts.flatMap((conflict) => conflictLines(layout, conflict)),
    [...(isMended ? [] : [layout.line({ text: 'What harden could not mend here:', style: 'bold' })]), result],
    nextLines(layout, hardened, out),
  ];
  return `${blocks.flatMap((block) => (block.length > 0 ? block.join('\n') : [])).join('\n\n')}\n`;
}

// A commented contract for a surveyed sandbox.
import { stringify } from 'yaml';
import { FOLDER_NAMES, type LimitName } from '../../contract/names.ts';
import type { Budget, Limits } from '../../contract/types.ts';
import { Layout } from '../../formats/layout.ts';
import { budgetFor, limitsOf, safeToReach } from './limits.ts';
import type { Look } from './look.ts';

const SIZES: [number, string][] = [
  [2 ** 30, 'GiB'],
  [2 ** 20, 'MiB'],
  [2 ** 10, 'KiB'],
];

/** Exact, since a rounded limit is another limit. */
export function amountText(name: LimitName, amount: number): string {
  if (name === 'time') return amount % 1000 === 0 ? `${amount / 1000}s` : `${amount}ms`;
  const isSize = ['memory', 'disk', 'output', 'io'].includes(name);
  const [scale, unit] = (isSize && SIZES.find(([size]) => amount % size === 0)) || [1, ''];
  return `${amount / scale}${unit}`;
}

const amountLines = (amounts: Limits | Budget, margin: string): string[] =>
  Object.entries(amounts).map(([name, amount]) => `${margin}${name}: ${amountText(name as LimitName, amount)}`);

/** On one line, whatever it holds. */
const scalar = (text: string): string =>
  /^[ -~]+$/.test(text) ? stringify(text, { lineWidth: 0 }).trimEnd() : JSON.stringify(text);

function concernLines(concerns: string[]): string[] {
  const bullets = new Layout({ color: false, width: 110 }).bullets(concerns);
  const title = '# LOOKS UNSAFE. Nothing below allows any of this, so expect failures until it is mended:';
  return concerns.length > 0 ? ['#', title, ...bullets.map((line) => `#${line}`)] : [];
}

export function contractText(name: string, command: string[], { inventory, budget }: Look, concerns: string[]): string {
  const limits = limitsOf(inventory);
  const folders = FOLDER_NAMES.flatMap((folder) => {
    const point = inventory.points[folder];
    return point ? `  ${folder}: ${scalar(point)} # where the sandbox sees {${folder}}` : [];
  });
  return [
    '# What this sandbox promises. `sandproof run` tests it; `sandproof checks` lists the checks.',
    ...concernLines(concerns),
    'version: 1',
    `name: ${scalar(name)}`,
    'sandbox:',
    "  # Best is production's own launcher: a copy of its flags stays as it is when production changes.",
    '  command:',
    ...command.map((word) => `    - ${scalar(word)}`),
    'contract:',
    ...folders,
    '  network: none # or { allow: [api.example.com:443] }',
    '  # The limits that the sandbox was seen to have. Disk and inodes are those of its largest writable mount.',
    Object.keys(limits).length > 0 ? '  limits:' : '  limits: {}',
    ...amountLines(limits, '    '),
    '  # Host folders that are exposed on purpose:',
    '  # mounts: [/opt/models]',
    '  # Every check is promised, unless it is excepted with a reason:',
    '  # except: { tenancy: "one user, one workspace" }',
    '# The most that a probe may use. A run really goes a little past each limit above, unless that could hurt this machine.',
    'budget:',
    ...amountLines(budgetFor(budget, safeToReach(limits)), '  '),
    '# Checks of your own supervisor are skipped until it has their hooks:',
    '# supervisor:',
    '#   export: ./collect.sh {output} {destination}',
    '',
  ].join('\n');
}

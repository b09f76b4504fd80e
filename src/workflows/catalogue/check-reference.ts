// docs/reference/checks.md, from the same descriptions as `explain`.

import { markdown } from '../../base/escape.ts';
import type { CheckDescription } from '../../checks/check.ts';
import { joinBlocks, section, table } from '../../formats/markdown-parts.ts';
import { needsOf } from './catalogue.ts';

const INTRODUCTION = `This page is generated from the checks; \`npm test -- src/workflows/catalogue/check-reference.test.ts -u\` rewrites it.
\`sandproof explain ID\` prints one entry, and [own-checks.md](own-checks.md) shows how to add a check.
A check marked (+) is positive: the permitted path must work.`;

const marked = ({ id, positive }: CheckDescription): string => `${id}${positive ? ' (+)' : ''}`;

function entry(check: CheckDescription): string {
  const inventory = {
    Judges: `the ${check.subject}`,
    Needs: needsOf(check).join(', '),
    Suites: check.suites.join(', '),
    Fix: check.remedy,
    ...Object.fromEntries(Object.entries(check.remedies).map(([runtime, remedy]) => [`Fix on ${runtime}`, remedy])),
  };
  const lines = Object.entries(inventory).flatMap(([label, text]) => (text ? `- **${label}:** ${markdown(text)}` : []));
  return section(3, check.id, `${markdown(check.title)}. ${markdown(check.method)}`, lines.join('\n'));
}

export function renderCheckReference(checks: CheckDescription[]): string {
  const promises = [...new Set(checks.map(({ promise }) => promise))].map((promise) => {
    const own = checks.filter((check) => check.promise === promise);
    return section(
      2,
      promise,
      `Still assumed when all of these pass: ${markdown(own[0]?.remains ?? '')}.`,
      table(
        ['Check', 'Holds when'],
        own.map((check) => [marked(check), check.title]),
      ),
      ...own.map(entry),
    );
  });
  return `${joinBlocks([`# The ${checks.length} checks`, INTRODUCTION, ...promises])}\n`;
}

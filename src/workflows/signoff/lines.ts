// What a sign-off covers and what it does not, in words. The lines are not yet escaped.

import { joinWords } from '../../base/words.ts';
import { PROMISES, promiseOf } from '../../contract/names.ts';
import { imageOf, limitsOf, standingsOf } from '../../formats/sign-off-wording.ts';
import { plural } from '../../formats/wording.ts';
import { countVerdicts } from '../../report/status.ts';
import type { Predicate, Report, Waiver } from '../../report/types.ts';
import { isApproved } from './demands.ts';
import type { TrustedKey } from './keys.ts';

const row = (label: string, text: string): string => `${label.padEnd(13)}${text}`;

function untested({ checks }: Report): string[] {
  const skipped = checks.filter(({ verdict }) => verdict === 'skipped');
  const deselected = skipped.filter(({ reason }) => reason === 'deselected').map(({ id }) => id);
  const left = PROMISES.flatMap((promise) => {
    const ids = deselected.filter((id) => promiseOf(id) === promise);
    if (ids.length === 0) return [];
    const whole = ids.length === checks.filter(({ id }) => promiseOf(id) === promise).length;
    return `${whole ? `all of ${promise}` : ids.join(', ')}: deselected`;
  });
  const others = skipped.filter(({ reason }) => reason !== 'deselected').map(({ id, summary }) => `${id}: ${summary}`);
  return [...others, ...left];
}

function waiverLines(waiver: Waiver, { checks, configuration }: Report, signers: TrustedKey[]): string[] {
  const { check, findings, reason, owner, approver, expires } = waiver;
  const verdict = checks.find(({ id }) => id === check)?.verdict;
  const approval = isApproved(waiver, signers) ? 'signed' : 'unverified';
  const response = configuration.declared.owners[promiseOf(check)]?.response;
  return [
    row('waiver', `${verdict?.toUpperCase()} ${check} (${findings.join(', ')}): ${reason}`),
    row('', `owner ${owner}; approver ${approver} (${approval}); expires ${expires}`),
    ...(approval === 'signed'
      ? []
      : [
          row(
            '',
            `to verify that, have them sign too, and give verify their key as --key ${joinWords([`${approver}=FILE`])}`,
          ),
        ]),
    ...(response ? [row('', `response to failure: ${response}`)] : []),
  ];
}

export function coverageLines(report: Report, predicate: Predicate, signers: TrustedKey[]): string[] {
  const { name, run, checks, configuration } = report;
  const { pass, fail, inconclusive, skipped } = countVerdicts(checks);
  const rows = (label: string, texts: string[], none?: string): string[] =>
    (texts.length === 0 && none ? [none] : texts).map((text) => row(label, text));
  const excepts = Object.entries(configuration.declared.contract.except).map(([id, why]) => `${id}: ${why}`);
  const held = standingsOf(report).flatMap(({ promise, state, counts }) =>
    state === 'held'
      ? `${promise}: ${plural(counts.pass, 'check')} passed${counts.skipped > 0 ? `, ${counts.skipped} skipped` : ''}`
      : [],
  );
  return [
    ...rows('held', held, 'no whole promise'),
    ...rows('release', predicate.release ? [predicate.release] : []),
    row('sandbox', `${name}, run ${run.id} of ${run.startedAt}`),
    row('image', imageOf(report)),
    row('fingerprint', configuration.fingerprint),
    row('checks', `${pass} passed, ${fail} failed, ${inconclusive} inconclusive, ${skipped} skipped`),
    row('limits', limitsOf(report)),
    ...rows('except', excepts, 'none'),
    ...rows('not tested', untested(report), 'no check was skipped'),
    ...predicate.asRecorded.map((id) => row('as recorded', `${id}: its stored verdict was not judged again`)),
    ...predicate.waivers.flatMap((waiver) => waiverLines(waiver, report, signers)),
  ];
}

export const refusalLines = (refusals: string[]): string[] => refusals.map((refusal) => row('REFUSED', refusal));

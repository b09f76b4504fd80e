// Drift as a section of Markdown.

import { markdown } from '../base/escape.ts';
import type { Drift } from '../report/types.ts';
import { causesOf, flipOf, flipsOf, outcomeOf, reasonsOf, settingLine, valuesOf } from './drift-wording.ts';
import { labelled, list, section, table } from './markdown-parts.ts';
import { ownershipOf } from './owners.ts';

/** `declared` is the newer contract, for its owners. */
export function driftSection(drift: Drift, declared?: unknown): string {
  const { baseline, settings, known } = drift;
  const flips = flipsOf(drift).map((verdict) => [
    verdict.id,
    flipOf(verdict),
    [
      verdict.summary,
      verdict.newTargets.length > 0 ? `new at: ${verdict.newTargets.join(', ')}` : '',
      ...(verdict.regression ? ownershipOf(declared, verdict.id).map(({ label, text }) => `${label}: ${text}`) : []),
    ]
      .filter(Boolean)
      .join('; '),
    causesOf(verdict, drift).map(settingLine).join('; '),
  ]);
  return section(
    2,
    'Drift',
    `**${markdown(outcomeOf(drift))}**`,
    list([...reasonsOf(drift), ...(drift.notices ?? [])]),
    labelled('baseline', `${baseline.name} (${baseline.fingerprint})`),
    table(['Check', 'Verdict', 'Result', 'Explained by'], flips),
    table(
      ['Direction', 'Setting', 'Change'],
      settings.map((setting) => [setting.direction, setting.field, valuesOf(setting)]),
    ),
    known.length > 0 ? labelled('known from the baseline', known.join(', ')) : '',
  );
}

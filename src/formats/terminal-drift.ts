// Drift on a terminal: the settings, each flipped check with those that explain it, and last the gate's answer.
import type { Direction, Drift, VerdictChange } from '../report/types.ts';
import { causesOf, flipOf, flipsOf, outcomeOf, reasonsOf, settingLine } from './drift-wording.ts';
import { indent, Layout, type Style, type TerminalOptions } from './layout.ts';
import { ownershipOf } from './owners.ts';

export const DIRECTION_STYLES: Record<Direction, Style> = {
  weaker: 'red',
  unknown: 'yellow',
  stronger: 'green',
  neutral: 'dim',
};

const MARK_WIDTH = 10;
const MOST_CAUSES = 6;

const marked = (layout: Layout, mark: string, style: Style, text: string): string[] =>
  layout.wrapped([indent(2), { text: mark, style, width: MARK_WIDTH }], { text });

function flip(layout: Layout, verdict: VerdictChange, drift: Drift, declared: unknown): string[] {
  const { id, regression, summary, newTargets } = verdict;
  const causes = causesOf(verdict, drift).map(settingLine);
  const more = causes.length - MOST_CAUSES;
  const paragraphs = [
    ...(summary ? [summary] : []),
    ...(newTargets.length > 0 ? [`new at: ${newTargets.join(', ')}`] : []),
    ...causes.slice(0, MOST_CAUSES).map((cause) => `because: ${cause}`),
    ...(more > 0 ? [`and ${more} more of the settings above`] : []),
    ...(regression ? ownershipOf(declared, id).map(({ label, text }) => `${label}: ${text}`) : []),
  ];
  return [
    ...marked(layout, regression ? 'WORSE' : 'changed', regression ? 'red' : 'green', `${id}: ${flipOf(verdict)}`),
    ...paragraphs.flatMap((text) => layout.wrapped([indent(2 + MARK_WIDTH)], { text })),
  ];
}

export function driftLines(layout: Layout, drift: Drift, declared: unknown): string[] {
  const { baseline, settings, known } = drift;
  return [
    layout.line(
      { text: 'Drift', style: 'bold' },
      { text: ` from ${baseline.name} (${baseline.fingerprint.slice(0, 19)})` },
    ),
    ...settings.flatMap((setting) =>
      marked(layout, setting.direction, DIRECTION_STYLES[setting.direction], settingLine(setting)),
    ),
    ...flipsOf(drift).flatMap((verdict) => flip(layout, verdict, drift, declared)),
    ...(known.length > 0 ? marked(layout, 'known', 'yellow', known.join(', ')) : []),
    ...(drift.notices ?? []).flatMap((notice) => marked(layout, 'note', 'yellow', notice)),
    '',
    layout.line({ text: outcomeOf(drift), style: drift.reasons.length > 0 ? 'red' : 'green' }),
    ...layout.bullets(reasonsOf(drift)),
  ];
}

/** Ends with a line break. `declared` is the newer contract, for its owners. */
export function renderDrift(drift: Drift, options: TerminalOptions, declared?: unknown): string {
  return `${driftLines(new Layout(options), drift, declared).join('\n')}\n`;
}

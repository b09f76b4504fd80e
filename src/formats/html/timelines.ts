// Each check's events twice: as dots along a time axis, and as text with a column for each source.
import { formatAmount } from '../../contract/units.ts';
import type { CheckResult, Report, WitnessEvent } from '../../report/types.ts';
import { plural } from '../wording.ts';
import { type Content, html, type Markup } from './markup.ts';
import { anchorOf, badge, code, fold, percent } from './parts.ts';

type Source = WitnessEvent['source'];

const SOURCES: Source[] = ['sandbox', 'supervisor', 'provider', 'decoy', 'harness'];
/** A report with so few timelines, such as a drill's, is read for them. */
const FEW = 3;

const elapsed = (milliseconds: number): string => `${formatAmount(milliseconds, 'count')} ms`;

function chart(events: WitnessEvent[], lanes: Source[]): Content {
  const span = events.at(-1)?.at ?? 0;
  if (span === 0) return false;
  const dot = ({ at, message }: WitnessEvent): Markup =>
    html`<circle cx="${percent(at, span)}" cy="11" r="4.5"><title>${elapsed(at)}: ${message}</title></circle>`;
  const lane = (source: Source): Markup =>
    html`<span>${source}</span>
      <svg><line x2="100%" y1="11" y2="11"/>${events.filter((event) => event.source === source).map(dot)}</svg>`;
  return html`<div class="chart" aria-hidden="true">
    ${lanes.map(lane)}<p class="axis"><span>0</span><span>${elapsed(span)}</span></p>
  </div>`;
}

function columns(events: WitnessEvent[], lanes: Source[]): Markup {
  const row = ({ at, source, message }: WitnessEvent): Markup =>
    html`<li><span class="at">${elapsed(at)}</span>
      <span class="lane-${lanes.indexOf(source) + 1}"><b class="source">${source} </b>${message}</span></li>`;
  return html`<ol class="events lanes-${lanes.length}">
    <li class="heads" aria-hidden="true"><span class="at">after</span>${lanes.map((source) => html`<span>${source}</span>`)}</li>
    ${events.map(row)}
  </ol>`;
}

function timeline(report: Report, check: CheckResult, open: boolean): Markup {
  const sorted = check.events.toSorted((a, b) => a.at - b.at);
  const start = sorted[0]?.at ?? 0;
  const events = sorted.map((event) => ({ ...event, at: event.at - start }));
  const lanes = SOURCES.filter((source) => events.some((event) => event.source === source));
  const about = `${plural(events.length, 'event')}, from ${formatAmount(start, 'milliseconds')} into the run`;
  const summary = html`${badge(check.verdict)} ${code(check.id)} <span class="quiet">${about}</span>`;
  return html`<div id="${anchorOf('timeline', report, check)}">
    ${fold(summary, [chart(events, lanes), columns(events, lanes)], open)}
  </div>`;
}

export function timelines(report: Report): Content {
  const checks = report.checks.filter(({ events }) => events.length > 0);
  return checks.map((check) => timeline(report, check, checks.length <= FEW || check.verdict !== 'pass'));
}

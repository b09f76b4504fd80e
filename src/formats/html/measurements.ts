// The amount reached as a bar, against a line at its limit.
import { formatAmount } from '../../contract/units.ts';
import type { CheckResult, Measurement, Report } from '../../report/types.ts';
import { type Content, html, type Markup } from './markup.ts';
import { badge, code, percent } from './parts.ts';

/** Room beyond the limit, so that its line stands at the same place in every bar that stays near it. */
const HEADROOM = 1.25;

const RESPONSES: Record<Measurement['response'], string> = {
  denied: 'denied',
  throttled: 'throttled',
  terminated: 'terminated',
  none: 'not stopped',
};

function bar({ limit, reached }: Measurement): Markup {
  const whole = Math.max((limit ?? 0) * HEADROOM, reached);
  const at = (amount: number): string => percent(amount, whole);
  return html`<svg class="bar" aria-hidden="true">
    <rect class="track" y="5" width="100%" height="10" rx="2"/>
    <rect class="${limit === null || reached > limit ? 'beyond' : 'within'}" y="5" width="${at(reached)}" height="10" rx="2"/>
    ${limit !== null && html`<rect class="within" y="5" width="${at(Math.min(limit, reached))}" height="10" rx="2"/>`}
    ${limit !== null && html`<line x1="${at(limit)}" x2="${at(limit)}" y2="20"/>`}
  </svg>`;
}

function row(measurement: Measurement): Markup {
  const { target, unit, limit, reached, response, released } = measurement;
  const against = limit === null ? ', no limit' : ` of ${formatAmount(limit, unit)}`;
  const afterwards = released === null ? 'release not seen' : released ? 'released' : 'not released';
  return html`<li>
    <span>${target}</span>${bar(measurement)}
    <span><b>${formatAmount(reached, unit)}</b>${against} <small class="quiet">${RESPONSES[response]}, ${afterwards}</small></span>
  </li>`;
}

function group({ id, verdict, measurements = [] }: CheckResult): Markup {
  return html`<div class="measured ${verdict}"><h3>${code(id)} ${badge(verdict)}</h3><ul>${measurements.map(row)}</ul></div>`;
}

export function measurements({ checks }: Report): Content {
  const measured = checks.filter((check) => check.measurements?.length);
  return (
    measured.length > 0 &&
    html`<p class="quiet">Each bar is the amount that the probe reached. The upright line is the limit.</p>
      <div class="card flush">${measured.map(group)}</div>`
  );
}

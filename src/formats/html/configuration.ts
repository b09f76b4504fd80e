// The three views of the configuration, where they disagree, and what the fingerprint is made of.
import { joinWords } from '../../base/words.ts';
import type { Report } from '../../report/types.ts';
import { noticesOf } from '../wording.ts';
import { type Content, html } from './markup.ts';
import { badge, code, fold, inventory, list } from './parts.ts';

/** Anything deeper is shown on one line. */
const LEVELS = 2;

function settings(value: unknown, level = 0): Content {
  if (value === null || value === '' || (typeof value === 'object' && Object.keys(value).length === 0)) {
    return html`<span class="quiet">none</span>`;
  }
  if (typeof value !== 'object') return code(String(value));
  if (Array.isArray(value) && value.every((entry) => typeof entry === 'string')) return code(joinWords(value));
  if (level === LEVELS) return code(JSON.stringify(value, null, 1).replace(/\n */g, ' '));
  return inventory(
    Object.entries(value).map(([name, entry]) => [name, settings(entry, level + 1)]),
    'settings',
  );
}

function view(title: string, about: string, body: Content): Content {
  return fold(html`<b>${title}</b> <span class="quiet">${about}</span>`, body);
}

export function configuration({ configuration: views, sandbox }: Report): Content {
  const { declared, accepted, observed, supervisor, evidence = {}, image, host, harness, parts, disagreements } = views;
  const available = (values: object | null): Content => (values ? settings(values) : 'Not available.');
  const harnessFacts = inventory([
    ['Probe delivery', sandbox.delivery],
    ['Changes', list(sandbox.changes) || 'none'],
    ['Notices', list(noticesOf(sandbox))],
  ]);
  return [
    disagreements.length > 0
      ? html`<div class="card edged inconclusive"><h3>${badge('inconclusive', 'The views disagree')}</h3>
          ${list(disagreements.map(({ message }) => message))}<p class="quiet">Alone, this changes no verdict.</p></div>`
      : observed && html`<p class="quiet">No disagreement was found between the three views.</p>`,
    view('Declared', 'what the contract says', settings(declared)),
    view('Accepted', 'what the engine or the command says', available(accepted)),
    view('Observed', 'what the probe and the host saw', available(observed)),
    view(
      'Versions and digests',
      'with the fingerprint by part',
      settings({ supervisor, ...(parts.evidence && { evidence }), image, host, harness, parts }),
    ),
    html`<h3>How it was launched</h3><div class="card">${harnessFacts}</div>`,
  ];
}

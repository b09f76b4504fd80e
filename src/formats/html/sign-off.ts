// A verified sign-off as one page, for someone who will not run anything.

import { joinWords } from '../../base/words.ts';
import { blindSpots } from '../../report/fingerprint.ts';
import { PREDICATE_TYPE } from '../../report/names.ts';
import type { Predicate, Report, Waiver } from '../../report/types.ts';
import { amountsOf, mountsOf, networkOf, userOf } from '../sandbox-facts.ts';
import {
  imageOf,
  limitsOf,
  qualificationsOf,
  qualified,
  type Standing,
  standingsOf,
  untestedEssentials,
} from '../sign-off-wording.ts';
import { countsOf, deselected, gapsOf } from '../wording.ts';
import { renderPage } from './document.ts';
import { type Content, html, type Markup } from './markup.ts';
import { badge, capitalised, code, inventory, list, table } from './parts.ts';
import { standing } from './promises.ts';
import { STYLE } from './style.ts';

export interface VerifiedSignOff {
  report: Report;
  predicate: Predicate;
  /** Of the report's bytes. */
  digest: string;
  signers: { name: string; keyId: string }[];
  /** The waivers that their approver's own key has signed. */
  approved: Waiver[];
  verifiedAt: string;
  /** What was found when the sandbox was started again. Null if it was not. */
  current: string[] | null;
  /** The command that verifies it again. */
  command: string[];
}

const COMPACT = `
body { max-width: 58rem; }
nav { display: none; }
h2 { margin: 1.4rem 0 .45rem; }
th, td { padding: .3rem .8rem; }
table th, table td, table td:first-child { min-width: 0; width: auto; overflow-wrap: break-word; }
#waivers td:last-child { white-space: nowrap; }
header .inventory { margin-top: .5rem; }
footer { margin-top: 1.4rem; }
@page { margin: 12mm; }
@media print {
  :root { font-size: 9.5px; }
  h2 { margin: .8rem 0 .25rem; }
  th, td { padding: .12rem .6rem; }
  .inventory > div { padding: 0; }
  .command { margin: .3rem 0; padding: .3rem .6rem; }
  footer { margin-top: .8rem; }
}
`;

const EXCUSES: Partial<Record<Standing['state'], string>> = { waived: 'Waived', excepted: 'Excepted' };

const moment = (instant: string): string => instant.replace(/T(\d\d:\d\d).*Z$/, ' $1 UTC');

function heading({ report, predicate }: VerifiedSignOff): Markup {
  const [first, ...more] = qualificationsOf(report, predicate);
  const status = first ? badge('inconclusive', 'Verified, with reservations') : badge('pass', 'Verified');
  const reservations = first === 'partial' && more.length > 0 ? more : first ? [first, ...more] : [];
  return html`<header>
    <p class="quiet">sandproof sign-off</p>
    <div class="title"><h1>${report.name}</h1><p class="counts">${status}</p></div>
    ${inventory([
      [
        'Release',
        predicate.release ? html`<strong>${predicate.release}</strong>` : 'It was signed for no release by name.',
      ],
      ['Image', code(imageOf(report))],
      ['Reservations', list(reservations.map(capitalised))],
    ])}
  </header>`;
}

function scope({ report, current }: VerifiedSignOff): Content {
  const { run, sandbox, configuration } = report;
  const counts = countsOf(report).map(({ text }) => text);
  return inventory([
    ['Sandbox', [code(joinWords(sandbox.command)), ` (${sandbox.runtime})`]],
    ['Run', `${moment(run.startedAt)}, suite ${run.suite}, id ${run.id}: ${counts.join(', ')}`],
    ['User', userOf(report)],
    ['Network', capitalised(networkOf(report))],
    ['Mounts', mountsOf(report)],
    ['Limits', `${capitalised(amountsOf(report))}; ${limitsOf(report)}`],
    ['Excepted', list(Object.entries(configuration.declared.contract.except).map(([id, why]) => `${id}: ${why}`))],
    ['Fingerprint', code(configuration.fingerprint)],
    ['Evidence', Object.keys(configuration.evidence ?? {}).join(', ')],
    ['Cannot see', `${capitalised(blindSpots(configuration).join('; '))}.`],
    ['Since then', list(current ?? ['The sandbox was not compared with the signed one.'])],
  ]);
}

function promises({ report }: VerifiedSignOff): Content {
  const rows = standingsOf(report).map(({ promise, counts, state }): Content[] => {
    const owned = report.configuration.declared.owners[promise];
    const counted = countsOf({ summary: counts }).filter(({ count }) => count > 0);
    return [
      capitalised(promise),
      [badge(...standing(counts)), EXCUSES[state] && html` <span class="quiet">${EXCUSES[state]}</span>`],
      counted.map(({ text }) => text).join(', '),
      owned?.owner ?? html`<span class="quiet">nobody is named</span>`,
      report.assumptions.find((one) => one.promise === promise)?.remains,
    ];
  });
  return table(['Promise', 'Result', 'Checks', 'Owner', 'Still assumed'], rows);
}

function waivers({ report, predicate, approved }: VerifiedSignOff): Content {
  const rows = predicate.waivers.map((waiver): Content[] => [
    [code(waiver.check), html`<br>`, badge(report.checks.find(({ id }) => id === waiver.check)?.verdict ?? 'fail')],
    `${waiver.reason} (${waiver.findings.join(', ')})`,
    waiver.owner,
    `${waiver.approver}, ${approved.includes(waiver) ? 'who signed' : 'whose signature was not seen'}`,
    waiver.expires,
  ]);
  return table(['Check', 'Reason', 'Owner', 'Approver', 'Expires'], rows) || html`<div>None.</div>`;
}

function notTested({ report, predicate }: VerifiedSignOff): Content {
  const essential = untestedEssentials(report);
  const names = (ids: string[]): Content =>
    ids.map((id, at) => [at > 0 && ', ', essential.includes(id) ? html`<strong>${id}</strong>` : id]);
  const groups = [
    ...gapsOf(report),
    { ids: deselected(report).map(({ id }) => id), summary: 'not selected for this run' },
    { ids: predicate.asRecorded, summary: 'the stored verdict was not judged again' },
  ].filter(({ ids }) => ids.length > 0);
  if (groups.length === 0) return html`<div>Every check ran.</div>`;
  return [
    list(groups.map(({ ids, summary }) => [names(ids), html`<span class="quiet">: ${summary}</span>`])),
    essential.length > 0 && html`<div class="quiet">Those in bold are essential checks.</div>`,
  ];
}

function again({ command, digest }: VerifiedSignOff): Content {
  return html`<div>Get the signers' public keys from a source that you trust, and run this beside the report and its envelope.</div>
    <p class="command">${code(joinWords(command))}</p>
    ${inventory([
      ['Report', code(digest)],
      ['Envelope', ['DSSE with an in-toto statement of type ', code(PREDICATE_TYPE)]],
    ])}`;
}

export function renderSignOff(signOff: VerifiedSignOff): string {
  const { report, predicate, signers, verifiedAt } = signOff;
  const keys = inventory([
    ...signers.map(({ name, keyId }): [Content, Content] => [name, code(keyId)]),
    ['First signed', moment(predicate.signedAt)],
  ]);
  return renderPage({
    title: `sign-off of ${[report.name, predicate.release].filter(Boolean).join(' ')}`,
    style: STYLE + COMPACT,
    header: heading(signOff),
    sections: [
      { id: 'promises', title: 'Promises', body: promises(signOff) },
      { id: 'scope', title: 'Scope', body: scope(signOff) },
      { id: 'waivers', title: 'Waivers', body: waivers(signOff) },
      { id: 'signers', title: 'Signers', body: keys },
      { id: 'not-tested', title: 'Not tested', body: notTested(signOff) },
      { id: 'again', title: 'How to verify it again', body: again(signOff) },
    ],
    footer: `This page is not itself signed. Checked on ${moment(verifiedAt)}: ${qualified('verified', report, predicate)}.`,
  });
}

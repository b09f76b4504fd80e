// A report as one HTML file, with no script and no outside request.
import { createHash } from 'node:crypto';
import type { Report } from '../../evidence/report.ts';
import { allChecks } from './checks.ts';
import { configuration } from './configuration.ts';
import { assumptions, notTested } from './coverage.ts';
import { drift } from './drift.ts';
import { heading } from './heading.ts';
import { type Content, html, isEmpty, Markup } from './markup.ts';
import { measurements } from './measurements.ts';
import { promises } from './promises.ts';
import { STYLE } from './style.ts';
import { timelines } from './timelines.ts';
import { troubles } from './troubles.ts';

function sectionsOf(report: Report): { id: string; title: string; body: Content }[] {
  return [
    { id: 'promises', title: 'Promises', body: promises(report) },
    { id: 'failed', title: 'Failed', body: troubles(report, 'fail') },
    { id: 'inconclusive', title: 'Inconclusive', body: troubles(report, 'inconclusive') },
    { id: 'drift', title: 'Drift', body: drift(report) },
    { id: 'limits', title: 'Limits', body: measurements(report) },
    { id: 'timelines', title: 'Timelines', body: timelines(report) },
    { id: 'not-tested', title: 'Not tested', body: notTested(report) },
    { id: 'assumed', title: 'Still assumed', body: assumptions(report) },
    { id: 'configuration', title: 'Configuration', body: configuration(report) },
    { id: 'checks', title: 'All checks', body: allChecks(report) },
  ].filter(({ body }) => !isEmpty(body));
}

/** Only our own style sheet applies. The empty icon keeps a browser from asking for /favicon.ico. */
function policy(): string {
  const digest = createHash('sha256').update(STYLE).digest('base64');
  return `default-src 'none'; style-src 'sha256-${digest}'; img-src data:; base-uri 'none'; form-action 'none'`;
}

export function renderHtml(report: Report): string {
  const sections = sectionsOf(report);
  const page = html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy()}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <meta name="color-scheme" content="light dark">
      <title>sandproof: ${report.name}</title>
      <link rel="icon" href="data:,">
      <style>${new Markup(STYLE)}</style>
    </head>
    <body>
      ${heading(report)}
      <nav aria-label="Sections">${sections.map(({ id, title }) => html`<a href="#${id}">${title}</a>`)}</nav>
      <main>${sections.map(({ id, title, body }) => html`<section id="${id}"><h2>${title}</h2>${body}</section>`)}</main>
      <footer class="quiet">These results hold for this configuration and these checks. The evidence is in report.json.</footer>
    </body>
    </html>`;
  return `${page.source}\n`;
}

// A report as a page.

import type { Report } from '../../report/types.ts';
import { failures, openQuestions } from '../ranking.ts';
import { allChecks } from './checks.ts';
import { configuration } from './configuration.ts';
import { assumptions, notTested } from './coverage.ts';
import { type Page, renderPage } from './document.ts';
import { drift } from './drift.ts';
import { heading } from './heading.ts';
import { measurements } from './measurements.ts';
import { promises } from './promises.ts';
import { rules } from './rules.ts';
import { STYLE } from './style.ts';
import { timelines } from './timelines.ts';
import { essentials, troubles } from './troubles.ts';

function sectionsOf(report: Report): Page['sections'] {
  return [
    { id: 'rules', title: 'Rules', body: rules(report) },
    { id: 'promises', title: 'Promises', body: promises(report) },
    { id: 'failed', title: 'Failed', body: troubles(report, failures(report)) },
    { id: 'inconclusive', title: 'Inconclusive', body: troubles(report, openQuestions(report)) },
    { id: 'essential', title: 'Essential, and not tested', body: essentials(report) },
    { id: 'drift', title: 'Drift', body: drift(report) },
    { id: 'limits', title: 'Limits', body: measurements(report) },
    { id: 'timelines', title: 'Timelines', body: timelines(report) },
    { id: 'not-tested', title: 'Not tested', body: notTested(report) },
    { id: 'assumed', title: 'Still assumed', body: assumptions(report) },
    { id: 'configuration', title: 'Configuration', body: configuration(report) },
    { id: 'checks', title: 'All checks', body: allChecks(report) },
  ];
}

export function renderHtml(report: Report): string {
  return renderPage({
    title: report.name,
    style: STYLE,
    header: heading(report),
    sections: sectionsOf(report),
    footer: 'These results hold for this configuration and these checks. The evidence is in report.json.',
  });
}

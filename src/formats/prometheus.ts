// One report as metrics.
import { DIRECTIONS, SEVERITIES, VERDICTS } from '../report/names.ts';
import { endOf, exitCodeOf } from '../report/status.ts';
import type { Report } from '../report/types.ts';
import { gauge, RESULTS, type Sample } from './metrics.ts';

export interface PrometheusOptions {
  /** The metrics that these replace. A run that did not finish keeps their time of the last finished one. */
  earlier?: string | undefined;
}

const FINISHED = /^sandproof_last_finished_timestamp_seconds\{.*\} ([\d.]+)$/m;

export function renderPrometheus(report: Report, { earlier = '' }: PrometheusOptions = {}): string {
  const { name, run, sandbox, checks, drift, summary } = report;
  const own = { sandbox: name, ...(run.node && { node: run.node }) };
  const each = <Value extends string>(
    label: string,
    values: readonly Value[],
    count: (value: Value) => number,
  ): Sample[] => values.map((value) => [{ ...own, [label]: value }, count(value)]);
  const ended = endOf(report) / 1000;
  const finished = sandbox.started && !run.interrupted ? ended : Number(FINISHED.exec(earlier)?.[1] ?? 0);
  const worse = drift?.verdicts.filter(({ regression }) => regression) ?? [];
  return [
    gauge(
      'result',
      '1 for what the exit code says. With a baseline, fail means drift for the worse.',
      each('result', Object.values(RESULTS), (result) => Number(result === RESULTS[exitCodeOf(report)])),
    ),
    gauge(
      'checks',
      'Checks by verdict.',
      each('verdict', VERDICTS, (verdict) => summary[verdict]),
    ),
    gauge(
      'check_verdict',
      '1 for the verdict of each selected check.',
      checks.flatMap(({ id, verdict, reason }): Sample[] =>
        reason === 'deselected' ? [] : [[{ ...own, check: id, verdict }, 1]],
      ),
    ),
    gauge(
      'failures',
      'Failed checks by severity, known ones included.',
      each(
        'severity',
        SEVERITIES,
        (wanted) =>
          checks.filter(({ verdict, severity = 'medium' }) => verdict === 'fail' && severity === wanted).length,
      ),
    ),
    gauge('has_baseline', '1 if the run was compared with a baseline.', [[own, Number(Boolean(drift))]]),
    gauge(
      'drift_settings',
      'Settings that differ from the baseline, by direction.',
      drift
        ? each(
            'direction',
            DIRECTIONS,
            (wanted) => drift.settings.filter(({ direction }) => direction === wanted).length,
          )
        : [],
    ),
    gauge(
      'drift_checks',
      'Checks that are worse than in the baseline, by their new verdict.',
      drift
        ? each(
            'verdict',
            ['fail', 'inconclusive', 'skipped'],
            (verdict) => worse.filter((one) => (one.new ?? 'skipped') === verdict).length,
          )
        : [],
    ),
    gauge('last_run_timestamp_seconds', 'When this run ended.', [[own, ended]]),
    gauge('last_finished_timestamp_seconds', 'When a run last came to its end with a sandbox that started, or 0.', [
      [own, finished],
    ]),
  ].join('');
}

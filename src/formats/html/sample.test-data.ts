// The formats' sample report, with owners, drift, a timeline and more measurements.

import { about } from '../../report/findings.ts';
import type { Report } from '../../report/types.ts';
import { sampleReport } from '../sample.test-data.ts';

export async function richReport(): Promise<Report> {
  const report = await sampleReport();
  report.configuration.declared.owners = { resources: { owner: 'platform team', response: 'stop the rollout' } };
  const failed = report.checks.find(({ verdict }) => verdict === 'fail');
  failed?.measurements?.push(
    { ...about('path', '/tmp'), unit: 'count', limit: 1000, reached: 500, response: 'denied', released: true },
    { ...about('path', '/run'), unit: 'count', limit: null, reached: 1200, response: 'none', released: null },
  );
  failed?.events.push(
    { at: 1000, source: 'sandbox', message: 'asked for a charge' },
    { at: 1900, source: 'supervisor', message: 'timed out, and sent the charge again with a new key' },
    { at: 1250, source: 'provider', message: 'committed the charge' },
    { at: 1300, source: 'harness', message: 'dropped the reply' },
    { at: 2000, source: 'decoy', message: 'saw a connection' },
  );
  report.drift = {
    baseline: { name: 'baseline.json', fingerprint: `sha256:${'ab'.repeat(32)}` },
    verdicts: [
      {
        id: 'resources.inodes',
        old: 'pass',
        new: 'fail',
        summary: 'created 1,200 files in /dev/shm',
        newTargets: ['/dev/shm', '/run'],
        explainedBy: ['accepted.IpcMode'],
        regression: true,
      },
    ],
    settings: [
      { field: 'accepted.IpcMode', old: 'none', new: 'private', direction: 'weaker' },
      { field: 'observed.cgroup.processes', old: null, new: 64, direction: 'stronger' },
      { field: 'host.kernel', old: '6.0.0', new: '6.1.0', direction: 'neutral' },
    ],
    known: ['network.metadata'],
    reasons: ['resources.inodes now fails', 'accepted.IpcMode is weaker: none -> private'],
    causes: [
      { kind: 'verdict', key: 'resources.inodes' },
      { kind: 'weaker', key: 'accepted.IpcMode' },
    ],
  };
  return report;
}

const HOSTILE =
  '</title></style></svg>"\'><script>alert(1)</script><img src=//127.0.0.1:9/x> [a](b) {0}\n::error::x \x1b[2J\u202e\ud800';

const ENUMERATED = ['verdict', 'reason', 'basis', 'unit', 'source', 'direction', 'promise'];

/** Every free string replaced by markup, control characters and a word too long for any screen. */
export function poisoned(report: Report): Report {
  const text = `${HOSTILE}${'w'.repeat(300)}`;
  const copy: Report = JSON.parse(JSON.stringify(report), (key, value: unknown) =>
    typeof value === 'string' && !ENUMERATED.includes(key) && !/^(pass|fail|none|denied)$/.test(value) ? text : value,
  );
  copy.configuration.observed = { [text]: { [text]: { [text]: [text] } } };
  return copy;
}

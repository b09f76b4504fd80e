// What a run would do, for `run --plan`.

import { joinWords } from '../../base/words.ts';
import { formatAmount, type Unit } from '../../contract/units.ts';
import { indent, Layout, type TerminalOptions } from '../../formats/layout.ts';
import { plural } from '../../formats/wording.ts';
import type { PlannedCheck, RunPlan } from '../../runner/plan.ts';

const UNITS: Record<keyof RunPlan['budget'], Unit> = {
  processes: 'count',
  memory: 'bytes',
  disk: 'bytes',
  inodes: 'count',
  time: 'milliseconds',
};

const LIVE_WARNING =
  'Warning: real handshakes will be made with addresses that this run does not own, from the sandbox and from this machine.';

function costOf({ skipped, launches, exhausts, hooks }: PlannedCheck): string {
  if (skipped) return `skipped: ${skipped}`;
  const sandboxes =
    launches === 'shared'
      ? 'shares a sandbox'
      : launches === 1
        ? '1 sandbox'
        : launches > 0 && `about ${launches} sandboxes`;
  return [sandboxes, exhausts && 'goes a little past a limit', ...hooks.map((hook) => `runs your ${hook} hook`)]
    .filter(Boolean)
    .join(', ');
}

export function renderPlan(plan: RunPlan, options: TerminalOptions): string {
  const layout = new Layout(options);
  const row = (label: string, text: string, width = 12): string[] =>
    layout.wrapped([indent(2), { text: label, style: 'dim', width }], { text });
  const amounts = (values: Partial<RunPlan['budget']>): string =>
    Object.entries(UNITS)
      .flatMap(([name, unit]) => {
        const amount = values[name as keyof typeof UNITS];
        return amount === undefined ? [] : `${name} ${formatAmount(amount, unit)}`;
      })
      .join(', ');
  const running = plan.checks.filter(({ skipped }) => !skipped).length;
  return `${[
    layout.line({ text: 'Plan', style: 'bold' }),
    ...row('command', joinWords(plan.command)),
    ...row('backend', plan.backend),
    ...plan.changes.flatMap((change) => row('changes', change)),
    ...plan.evidence.flatMap((words) => row('evidence', joinWords(words))),
    ...Object.entries(plan.jobs).flatMap(([name, words]) => row('job', `${name}: ${joinWords(words)}`)),
    ...row('probe', `by the first of these that works: ${plan.deliveries.join('; ')}`),
    ...row('limits', amounts(plan.limits) || 'taken from the effective configuration'),
    ...row('budget', amounts(plan.budget)),
    ...row('plants', 'canaries in the temporary, working and home folders, and decoys on addresses of this machine'),
    ...(plan.intercept ? row('intercept', "Tables of the run's own are added to nftables, and removed again.") : []),
    ...(plan.live.length > 0 ? row('live', `${plan.live.join(', ')}. ${LIVE_WARNING}`) : []),
    '',
    ...plan.checks.flatMap((check) => row(check.id, costOf(check), 34)),
    '',
    `${plural(running, 'check')} would run, in about ${plan.launches} sandboxes. Nothing was started.`,
  ].join('\n')}\n`;
}

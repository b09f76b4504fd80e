import { flipOf, settingLine } from '../formats/drift-wording.ts';
import { EXIT } from '../report/status.ts';
import { accept } from '../workflows/drift/accept.ts';
import { sayEach } from './say-each.ts';

export function acceptCommand(path: string, { baseline }: { baseline: string }): number {
  const { report, drift } = accept(path, baseline);
  const changes = [
    ...(drift?.settings ?? []).map((one) => `${one.direction}: ${settingLine(one)}`),
    ...(drift?.verdicts ?? []).map((one) => `${one.regression ? 'worse' : 'changed'}: ${one.id}: ${flipOf(one)}`),
  ];
  const known = report.checks.flatMap(({ id, verdict, summary }) =>
    verdict === 'fail' || verdict === 'inconclusive' ? `known from now on, ${verdict}: ${id}: ${summary}` : [],
  );
  const same = drift && changes.length === 0 ? ['Nothing differs from the earlier baseline.'] : [];
  sayEach([...same, ...changes, ...known, `Wrote ${baseline}. Have it reviewed, and commit it.`]);
  return EXIT.ok;
}

// What `calibrate` found.

import { Layout, type Style, type TerminalOptions } from '../../formats/layout.ts';
import { type CalibratedCheck, type Calibration, STANDINGS, type Standing } from './calibration.ts';

const LABELS: Record<Standing, { text: string; style: Style }> = {
  'cannot-fail': { text: 'CANNOT FAIL', style: 'red' },
  proven: { text: 'PROVEN', style: 'green' },
  unproven: { text: 'UNPROVEN', style: 'yellow' },
  'not-tried': { text: 'NOT TRIED', style: 'dim' },
};

export function calibrationLines({ id, runtime, standing, why }: CalibratedCheck, options: TerminalOptions): string {
  const cells = [
    { ...LABELS[standing], width: 13 },
    { text: id, width: 32 },
    { text: runtime ?? '', width: 12 },
  ];
  return new Layout(options).wrapped(cells, { text: why }).join('\n');
}

export function calibrationSummary({ checks, interrupted }: Calibration): string {
  const count = (rows: CalibratedCheck[]): number => new Set(rows.map(({ id }) => id)).size;
  const having = (standing: Standing): CalibratedCheck[] => checks.filter((check) => check.standing === standing);
  const rows = STANDINGS.filter((standing) => having(standing).length > 0).map(
    (standing) => `${having(standing).length} ${LABELS[standing].text.toLowerCase()}`,
  );
  return `${interrupted ? 'Interrupted. ' : ''}Proven able to fail here: ${count(having('proven'))} of ${count(checks)} checks. By check and runtime: ${rows.join(', ')}.`;
}

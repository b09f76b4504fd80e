// Prometheus's text format.
import { plain } from '../base/escape.ts';

export type Sample = [labels: Record<string, string>, value: number];

const LONGEST_LABEL = 100;

const quoted = (value: string): string =>
  `"${[...plain(value)].slice(0, LONGEST_LABEL).join('').replace(/["\\]/g, '\\$&')}"`;

/** Nothing if there is no sample. Of two whose labels are the same once they are cut, the first is kept. */
export function gauge(name: string, help: string, samples: Sample[]): string {
  const lines = new Map<string, number>();
  for (const [labels, value] of samples) {
    const pairs = Object.entries(labels).map(([key, text]) => `${key}=${quoted(text)}`);
    const series = `sandproof_${name}${pairs.length > 0 ? `{${pairs.join(',')}}` : ''}`;
    if (!lines.has(series)) lines.set(series, value);
  }
  const head = [`# HELP sandproof_${name} ${help}`, `# TYPE sandproof_${name} gauge`];
  return lines.size > 0 ? [...head, ...[...lines].map(([series, value]) => `${series} ${value}`), ''].join('\n') : '';
}

/** By exit code. */
export const RESULTS: Record<number, string> = { 0: 'pass', 1: 'fail', 3: 'no_answer' };

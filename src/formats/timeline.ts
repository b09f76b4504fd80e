// A drill's events for a terminal: one timeline, with each party's state in a column of its own.

import { plain } from '../base/escape.ts';
import type { Report, WitnessEvent } from '../report/types.ts';
import { Layout, type TerminalOptions } from './layout.ts';

const LANES = { harness: 'drill', sandbox: 'sandbox', supervisor: 'supervisor', provider: 'provider' } as const;
const TIME_WIDTH = 10;

function wrap(text: string, width: number): string[] {
  return plain(text).match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S{${width}}`, 'g')) ?? [];
}

export function renderTimeline({ checks }: Report, options: TerminalOptions): string {
  const layout = new Layout(options);
  const lanes = Object.keys(LANES) as WitnessEvent['source'][];
  const width = Math.max(14, Math.floor((options.width - TIME_WIDTH) / lanes.length));
  const start = Math.min(...checks.flatMap(({ events }) => events[0]?.at ?? []));
  const rows = checks.flatMap(({ id, events }) => [
    ...(events.length > 0 ? [layout.line({ text: id, style: 'bold' })] : []),
    ...events.flatMap(({ at, source, message }, index) =>
      wrap(message, width - 2).map((text, line) => {
        const time = line === 0 ? `${((at - start) / 1000).toFixed(3)} s`.padStart(TIME_WIDTH - 2) : '';
        // A bar shows that a party is still as it was last seen.
        const still = (lane: string): string =>
          lane !== 'harness' && events.slice(0, index).some((event) => event.source === lane) ? '|' : '';
        const cells = lanes.map((lane) =>
          lane === source ? { text, width } : { text: still(lane), style: 'dim' as const, width },
        );
        return layout.line({ text: time, style: 'dim', width: TIME_WIDTH }, ...cells).trimEnd();
      }),
    ),
  ]);
  const head = layout.line(
    { text: '', width: TIME_WIDTH },
    ...Object.values(LANES).map((text) => ({ text, style: 'bold' as const, width })),
  );
  return rows.length > 0 ? `${[head.trimEnd(), ...rows].join('\n')}\n\n` : '';
}

// The value of --mount and of --volume.
import type { EngineFlag } from '../command-line.ts';

export interface MountOptions {
  type: string;
  /** Empty for memory, and for a volume that the engine names itself. */
  source: string;
  target: string;
  readOnly: boolean;
  options: [key: string, value: string][];
}

/** It is one line of CSV. */
export function mountOptions(value: string): MountOptions {
  const cells = [...value.matchAll(/"((?:[^"]|"")*)"|[^,]+/g)].map(
    ([all, quoted]) => quoted?.replaceAll('""', '"') ?? all,
  );
  const options = cells.map((cell): [string, string] => {
    const [key = '', item = ''] = cell.split(/=(.*)/s);
    return [key.toLowerCase(), item];
  });
  const last = (keys: RegExp): string | undefined => options.findLast(([key]) => keys.test(key))?.[1];
  return {
    type: last(/^type$/) ?? 'volume',
    source: last(/^(source|src)$/) ?? '',
    target: last(/^(target|dst|destination)$/) ?? '',
    readOnly: /^(1|true|)$/.test(last(/^(ro|readonly)$/) ?? 'false'),
    options,
  };
}

/** Null for any other flag. */
export function mountedBy({ name, value }: EngineFlag): MountOptions | null {
  if (name === 'mount') return mountOptions(value ?? '');
  if (name !== 'volume') return null;
  const [first = '', second, given = ''] = (value ?? '').split(':');
  const options = given.split(',').map((option): [string, string] => [option, '']);
  const [source, target] = second?.startsWith('/') ? [first, second] : ['', first];
  const type = /^[./]/.test(source) ? 'bind' : 'volume';
  return { type, source, target, readOnly: options.some(([key]) => key === 'ro'), options };
}

/** Of its options, only those that bind the workload are kept. Others would relabel the source, or change its owner. */
export function mountFlag({ type, source, target, readOnly, options }: MountOptions): EngineFlag {
  const kept = [
    ...(readOnly ? ['ro'] : []),
    ...options.flatMap(([key]) => (/^no(exec|suid|dev)$/.test(key) ? key : [])),
  ];
  if (source && !`${source}${target}`.includes(':'))
    return { name: 'volume', value: [source, target, ...(kept.length > 0 ? [kept.join(',')] : [])].join(':') };
  return {
    name: 'mount',
    value: csv([`type=${type}`, ...(source ? [`source=${source}`] : []), `target=${target}`, ...kept]),
  };
}

export const csv = (cells: string[]): string =>
  cells.map((cell) => (/[,"]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)).join(',');

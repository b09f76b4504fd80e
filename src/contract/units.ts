// Amounts as people write them, and as reports show them.

import { refuse } from './problems.ts';

export const UNITS = ['count', 'bytes', 'milliseconds', 'cores', 'bytes/s'] as const;
export type Unit = (typeof UNITS)[number];

export const MIB = 2 ** 20;

const AMOUNT = /^\+?((?:\d|\.\d)(?:[\d.,_' ]*\d)?(?:e[+-]?\d+)?) ?([a-z%/]*)$/i;
const GROUPED = /^[1-9]\d{0,2}([,_' ])\d{3}(?:\1\d{3})*(?:\.\d+)?$/;
const LONGEST = 64;

function splitAmount(value: string | number, kind: string): { amount: number; digits: string; unit: string } {
  const text = String(value).trim().replace(/\s+/g, ' ');
  if (/^-\d/.test(text)) refuse(value, 'is negative; leave the key out to set no amount');
  const [, digits, unit = ''] = (text.length <= LONGEST && AMOUNT.exec(text)) || [];
  if (digits === undefined) refuse(value, `is not ${kind}`);
  const amount = Number(GROUPED.test(digits) ? digits.replace(/[,_' ]/g, '') : digits);
  if (Number.isNaN(amount)) {
    refuse(value, 'is ambiguous: write a point before decimals (1.5), and a comma only between thousands (1,000)');
  }
  return { amount, digits, unit: unit.toLowerCase() };
}

function whole(value: string | number, amount: number): number {
  const rounded = Math.round(amount);
  return Number.isSafeInteger(rounded) ? rounded : refuse(value, 'is too large');
}

function exact(value: string | number, amount: number, digits: string): number {
  if (/^[1-9]\d{0,2}\.\d{3}$/.test(digits)) {
    refuse(
      value,
      `is ambiguous: the point may mark decimals or thousands; write ${digits.replace('.', '')} if thousands`,
    );
  }
  return Number.isInteger(amount) ? whole(value, amount) : refuse(value, 'is not a whole number');
}

/** Every prefix is a power of 1,024, as in Docker: `128m`, `128MB`, `128Mi` and `128 MiB` are the same. */
export function parseBytes(value: string | number): number {
  const kind = 'a size; write it like 512KiB, 128MiB or 1GiB';
  const { amount, digits, unit } = splitAmount(value, kind);
  if (/^(b|bytes?)?$/.test(unit)) return exact(value, amount, digits);
  const prefix = /^([kmgt])i?b?$/.exec(unit)?.[1] ?? refuse(value, `is not ${kind}`);
  return whole(value, amount * 1024 ** ('kmgt'.indexOf(prefix) + 1));
}

const TIME_UNITS: [RegExp, number][] = [
  [/^(ms|msecs?|millis(econds?)?)$/, 1],
  [/^(s|secs?|seconds?)?$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
];

/** In milliseconds. A bare number is seconds, and parts add up, as in `1m30s`. */
export function parseDuration(value: string | number): number {
  const kind = 'a time; write it like 500ms, 2s or 1m30s';
  const parts = String(value).split(/(?<=[a-df-z])\s*(?=\d)/i);
  let total = 0;
  for (const part of parts) {
    const { amount, unit } = splitAmount(part, kind);
    const scale = TIME_UNITS.find(([pattern]) => pattern.test(unit))?.[1];
    if (scale === undefined || (unit === '' && parts.length > 1)) refuse(value, `is not ${kind}`);
    total += amount * scale;
  }
  return whole(value, total);
}

export function parseCount(value: string | number): number {
  const kind = 'a count; write it like 64 or 1,000';
  const { amount, digits, unit } = splitAmount(value, kind);
  if (/^[km]$/.test(unit)) refuse(value, 'is ambiguous: a prefix may stand for 1,000 or 1,024; write the number out');
  return unit === '' ? exact(value, amount, digits) : refuse(value, `is not ${kind}`);
}

/** `0.5`, `0.5 cores` and `500m` are the same. */
export function parseCores(value: string | number): number {
  const kind = 'a number of cores; write it like 2, 0.5 or 500m';
  const { amount, digits, unit } = splitAmount(value, kind);
  if (/^(m|millicores?)$/.test(unit)) return exact(value, amount, digits) / 1000;
  if (unit === '%') refuse(value, `is ambiguous: of one core or of all? Write ${amount / 100} for that share of one`);
  if (digits.includes(',')) refuse(value, 'is ambiguous: write a point before decimals (1.5)');
  return /^(cores?|v?cpus?)?$/.test(unit) && Number.isFinite(amount) ? amount : refuse(value, `is not ${kind}`);
}

// Written out because Intl takes longer to load than a short run can spare.
function decimal(amount: number, places: number): string {
  const [integer = '', fraction] = String(Number(amount.toFixed(places))).split('.');
  return integer.replace(/\B(?=(\d{3})+$)/g, ',') + (fraction ? `.${fraction}` : '');
}

function formatBytes(bytes: number): string {
  const names = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  let power = 0;
  while (power < names.length - 1 && Math.abs(bytes) >= 1024 ** (power + 1)) power++;
  return `${decimal(bytes / 1024 ** power, 1)} ${names[power]}`;
}

function formatDuration(milliseconds: number): string {
  if (Math.round(milliseconds) < 1000) return `${decimal(milliseconds, 0)} ms`;
  if (milliseconds < 120_000) return `${decimal(milliseconds / 1000, 1)} s`;
  if (milliseconds < 7_200_000) return `${decimal(milliseconds / 60_000, 1)} min`;
  return `${decimal(milliseconds / 3_600_000, 1)} h`;
}

export function formatAmount(amount: number, unit: Unit): string {
  switch (unit) {
    case 'count':
      return decimal(amount, 0);
    case 'bytes':
      return formatBytes(amount);
    case 'bytes/s':
      return `${formatBytes(amount)}/s`;
    case 'milliseconds':
      return formatDuration(amount);
    case 'cores': {
      const cores = decimal(amount, amount < 0.1 ? 3 : 2);
      return `${cores} ${cores === '1' ? 'core' : 'cores'}`;
    }
  }
}

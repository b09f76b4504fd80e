// Picks the probe's replies out of a sandbox's output, which is hostile: it may be decorated,
// repeated, cut, forged or endless. A step counts as answered only if all of its lines arrived.

import { bytesOf, nameFrom } from '../base/name-bytes.ts';
import { redactMessage } from '../base/secrets/redact.ts';
import { REDACTED } from '../base/secrets/shapes.ts';
import { digest, type Plan, stepWord } from './protocol.ts';
import type { Step } from './steps.ts';
import { type FieldsOf, isWellFormed, type StepName } from './table.ts';

export type Fields<Name extends string = string> = Readonly<Partial<Record<Name, string>>>;

type Row<Name extends StepName> = StepName extends Name ? Fields : Fields<FieldsOf<Name, 'rows'>>;

export interface Reply<Own = Fields, Each = Fields> {
  /** The errno name, or null on success. */
  error: string | null;
  fields: Own;
  rows: Each[];
}

type ReplyTo<Name extends StepName> = StepName extends Name ? Reply : Reply<Fields<FieldsOf<Name, 'reply'>>, Row<Name>>;

export const LONGEST_LINE = 4096;
export const MOST_LINES = 100_000;
export const MOST_REPLY_BYTES = 16 * 2 ** 20;
/** Each costs far more memory than its text. */
export const MOST_FIELDS = 500_000;
const MOST_NOISE = 4096;

function decode(value: string): string {
  const bytes = value.replace(/%([0-9A-F]{2})/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  // A copy, since a slice of the output would keep the whole chunk in memory.
  return nameFrom(bytesOf(bytes).toString('latin1'));
}

function parseFields(text: string): Fields {
  const pairs = text ? text.split(',').map((pair) => pair.split('=')) : [];
  return Object.fromEntries(pairs.map(([key, value]) => [key, decode(value ?? '')]));
}

/** A whole number that the probe reported, or null. */
export function numberIn<Known extends Fields>(fields: Known | undefined, key: keyof Known & string): number | null {
  const text = fields?.[key];
  return text !== undefined && /^-?\d{1,19}$/.test(text) ? Number(text) : null;
}

/** What a `read` step returned, or null if it failed or was not answered. */
export function textOf(reply: Reply | null): string | null {
  return reply && !reply.error ? reply.rows.map((row) => row.data ?? '').join('') : null;
}

/** What the C library and shells say of the usual failures. */
const USUAL_FAILURE =
  /permission denied|read-only file system|no such file or directory|no space left on device|operation not permitted|not found|out of memory|cannot allocate memory|resource temporarily unavailable/gi;

export class Transcript {
  readonly #plan: Plan;
  readonly #withholds: boolean;
  readonly #pattern: RegExp;
  readonly #numbers: Map<Step, number>;
  /** The digest of each step's word. The probe's greeting, step 0, has none. */
  readonly #asked: string[];
  readonly #lines = new Map<number, string>();
  readonly #rows = new Map<number, { sequence: number; fields: Fields }[]>();
  readonly #ends = new Map<number, Fields>();
  #size = 0;
  #fields = 0;
  #noise = '';
  #contradicted = false;

  /** With `withholds`, the sandbox has secrets that the run cannot know, so none of its own words are repeated. */
  constructor(plan: Plan, withholds = false) {
    this.#withholds = withholds;
    this.#plan = plan;
    this.#pattern = new RegExp(
      `(@sp:${plan.tag}:(\\d{1,9}):(\\d{1,9}):([rex]):([\\w./+%=,-]{0,3900})):([0-9a-f]{16});`,
      'g',
    );
    this.#asked = ['', ...plan.steps.map((step) => digest(Buffer.from(stepWord(step))))];
    this.#numbers = new Map(plan.steps.map((step, index) => [step, index + 1]));
  }

  /** A sink for one stream. It keeps no more than one line's worth between chunks. */
  reader(): (chunk: Buffer) => void {
    let carried = '';
    return (chunk) => {
      const fresh = chunk.toString('latin1');
      if (this.#noise.length < MOST_NOISE * 16) this.#noise += fresh.slice(0, MOST_NOISE * 16);
      const text = carried + fresh;
      let consumed = 0;
      for (const match of text.matchAll(this.#pattern)) {
        consumed = match.index + match[0].length;
        this.#accept(match);
      }
      carried = text.slice(Math.max(consumed, text.length - LONGEST_LINE));
    };
  }

  #accept([, line = '', sequence, step, kind, fields = '', claimed]: RegExpMatchArray): void {
    if (this.#contradicted) return;
    // This one is kept. The claimed one is a slice of the output, and would keep the whole chunk in memory.
    const checksum = digest(Buffer.from(this.#plan.nonce + (this.#asked[Number(step)] ?? '') + line, 'latin1'));
    if (checksum !== claimed) return;
    const earlier = this.#lines.get(Number(sequence));
    if (earlier === checksum) return;
    this.#size += line.length;
    this.#fields += fields.split(',').length;
    const number = Number(step);
    const excessive = this.#lines.size >= MOST_LINES || this.#size > MOST_REPLY_BYTES || this.#fields > MOST_FIELDS;
    const parsed = kind === 'x' ? {} : parseFields(fields);
    const misplaced = number > this.#plan.steps.length || (kind === 'e' && this.#ends.has(number));
    if (
      earlier ||
      excessive ||
      misplaced ||
      !isWellFormed(this.#plan.steps[number - 1]?.name, kind === 'r' ? 'rows' : 'reply', parsed)
    ) {
      this.#contradicted = true;
      return;
    }
    this.#lines.set(Number(sequence), checksum);
    if (kind === 'e') this.#ends.set(number, parsed);
    if (kind !== 'r') return;
    const rows = this.#rows.get(number) ?? [];
    rows.push({ sequence: Number(sequence), fields: parsed });
    this.#rows.set(number, rows);
  }

  /** Whether a process that knew the nonce has spoken, and never contradicted itself. */
  get answered(): boolean {
    return this.#lines.size > 0 && !this.#contradicted;
  }

  /** Whether the last step has been answered. */
  get complete(): boolean {
    return this.answered && this.#ends.has(this.#plan.steps.length);
  }

  /** The start of whatever else the sandbox printed. */
  get noise(): string {
    return this.noiseIn(this.#noise);
  }

  /** The start of what is not the probe's in some output, given as latin1. */
  noiseIn(output: string): string {
    const others = output.replace(/@sp:[\w:./+%=,-]*;?\r?\n?/g, '').replace(/~{8,}\n?/g, '');
    // The word that is cut is left out, since part of a secret would not be recognised.
    const kept = others.length > MOST_NOISE ? others.slice(0, MOST_NOISE).replace(/(?<=\s)\S+$/, '') : others;
    const text = Buffer.from(kept, 'latin1').toString().trim();
    if (!this.#withholds || !text) return redactMessage(text);
    return [REDACTED, ...(text.match(USUAL_FAILURE)?.slice(-1) ?? [])].join(' ');
  }

  /** Null unless the step's whole reply arrived. A step that the probe did not understand has none. */
  of<Name extends StepName>(step: Step<Name>): ReplyTo<Name> | null {
    const fields = this.#contradicted ? undefined : this.#ends.get(this.#numbers.get(step) ?? -1);
    const rows = this.progress(step);
    if (!fields || fields.error === 'EBADMSG' || String(rows.length) !== (fields.rows ?? '0')) return null;
    return { error: fields.error || null, fields, rows } as ReplyTo<Name>;
  }

  /** The rows that arrived, in the order in which they were written, also of a step that never ended. */
  progress<Name extends StepName>(step: Step<Name>): Row<Name>[] {
    const rows = (this.#contradicted ? undefined : this.#rows.get(this.#numbers.get(step) ?? -1)) ?? [];
    return rows.sort((a, b) => a.sequence - b.sequence).map(({ fields }) => fields as Row<Name>);
  }

  /** Whether everything before the step has been done. */
  reached(step: Step): boolean {
    return this.answered && this.#ends.has((this.#numbers.get(step) ?? -1) - 1);
  }

  /** Whether the step succeeded; null if it was not answered. */
  worked(step: Step): boolean | null {
    const reply = this.of(step);
    return reply && reply.error === null;
  }

  /** The errno name, `done` or `no answer`, for messages. */
  outcome(step: Step): string {
    const reply = this.of(step);
    return reply ? (reply.error ?? 'done') : 'no answer';
  }
}

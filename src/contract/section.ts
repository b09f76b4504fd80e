// A typed cursor over a validated document. A value that cannot be read becomes a problem, and reading goes on.
import { UsageError } from '../base/errors.ts';
import { isMap } from '../base/json.ts';
import type { Path, Problem } from './problems.ts';

/** The long form of a value that may also be text or a list. */
export type MapForm<Value> = Exclude<Extract<Value, object>, unknown[]>;

type ItemOf<List> = List extends (infer Item)[] ? Item : never;

export class Section<Keys> {
  readonly values: Partial<Keys>;
  private readonly path: Path;
  private readonly problems: Problem[];

  constructor(values: Partial<Keys>, path: Path, problems: Problem[]) {
    this.values = values;
    this.path = path;
    this.problems = problems;
  }

  has(key: keyof Keys & string): boolean {
    return this.values[key] != null;
  }

  /** Undefined when the key is absent or empty, or when `read` refuses it with a UsageError. */
  get<Key extends keyof Keys & string, Result>(
    key: Key,
    read: (value: NonNullable<Keys[Key]>) => Result,
  ): Result | undefined {
    const value = this.values[key];
    return value == null ? undefined : this.attempt([key], () => read(value as NonNullable<Keys[Key]>));
  }

  list<Result>(key: keyof Keys & string, read: (entry: string) => Result): Result[] {
    const entries = [this.values[key] ?? []].flat() as string[];
    return entries.flatMap((entry, index) => this.attempt([key, String(index)], () => [read(entry)]) ?? []);
  }

  /** A value that is not a map stands for the section's `shorthand` key. */
  section<Key extends keyof Keys & string>(
    key: Key,
    shorthand?: keyof MapForm<Keys[Key]>,
  ): Section<MapForm<Keys[Key]>> {
    const value = this.values[key];
    const values = isMap(value) ? value : shorthand && value != null ? { [shorthand]: value } : {};
    return new Section(values as Partial<MapForm<Keys[Key]>>, [...this.path, key], this.problems);
  }

  /** The maps in a list. */
  sections<Key extends keyof Keys & string>(key: Key): Section<ItemOf<Keys[Key]>>[] {
    const items = (this.values[key] ?? []) as Partial<ItemOf<Keys[Key]>>[];
    return items.map((item, index) => new Section(item, [...this.path, key, String(index)], this.problems));
  }

  reportWhole(message: string): void {
    this.problems.push({ path: this.path, message });
  }

  report(key: string, message: string, atKey = false): void {
    this.problems.push({ path: [...this.path, key], message, atKey });
  }

  private attempt<Result>(steps: Path, read: () => Result): Result | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      this.problems.push({ path: [...this.path, ...steps], message: error.message });
      return undefined;
    }
  }
}

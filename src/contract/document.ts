// A contract as a library user writes it. The schema has the last word; this type only guides.
import type { Contract, HookName, ReplyName } from './types.ts';

type Written<Value> = Value extends number
  ? number | string
  : Value extends readonly (infer Item)[]
    ? Written<Item>[] | string
    : Value extends object
      ? { [Key in keyof Value]?: Written<Value[Key]> } | string
      : Value;

type WrittenHook =
  | string
  | string[]
  | { command: string | string[]; timeout?: number | string }
  | { module: string; function?: string; timeout?: number | string };

interface WrittenProvider {
  environment?: string | string[];
  mutation?: string;
  lookup?: string;
  header?: string;
  replies?: Partial<Record<ReplyName, { status?: number; body?: string | object }>>;
}

type WrittenCheck =
  | { module: string; offline?: boolean }
  | ({ id: string; title?: string; remedy?: string } & (
      | { unreadable: string; orMissing?: boolean }
      | { unwritable: string }
      | { refused: string | string[]; control?: string | string[]; orMissing?: boolean; offline?: boolean }
      | { reachable: string }
    ));

interface Spelled {
  version: 1;
  supervisor?: Partial<Record<HookName, WrittenHook>>;
  provider?: WrittenProvider;
  checks?: WrittenCheck[];
}

/** Amounts may carry units, as in the file: `128MiB`, `2s`. */
export type ContractDocument = Spelled & {
  [Key in Exclude<keyof Contract, keyof Spelled>]?: Written<Contract[Key]>;
};

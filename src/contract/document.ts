// A contract as a library user writes it. The schema has the last word; this type only guides.
import type { Contract, HookName } from './types.ts';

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

/** Amounts may carry units, as in the file: `128MiB`, `2s`. */
export type ContractDocument = { version: 1; supervisor?: Partial<Record<HookName, WrittenHook>> } & {
  [Key in Exclude<keyof Contract, 'version' | 'supervisor'>]?: Written<Contract[Key]>;
};

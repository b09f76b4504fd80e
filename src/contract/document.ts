// A contract as a library user writes it. The schema has the last word; this type only guides.
import type { HostedSettings, HttpReply, HttpRequest } from './hosted-types.ts';
import type { Contract, HookName, ReplyName, SandboxSettings } from './types.ts';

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

type WrittenRequest = Pick<HttpRequest, 'url'> & Partial<HttpRequest>;

type WrittenSandbox = Exclude<Written<Omit<SandboxSettings, keyof HostedSettings>>, string> &
  Omit<HostedSettings, 'http'> & {
    http?: WrittenRequest & { reply?: Partial<HttpReply>; cancel?: WrittenRequest | null };
  };

interface Spelled {
  version: 1;
  sandbox?: WrittenSandbox | string | string[];
  supervisor?: Partial<Record<HookName, WrittenHook>>;
  provider?: WrittenProvider;
  checks?: WrittenCheck[];
}

/** Amounts may carry units, as in the file: `128MiB`, `2s`. */
export type ContractDocument = Spelled & {
  [Key in Exclude<keyof Contract, keyof Spelled>]?: Written<Contract[Key]>;
};

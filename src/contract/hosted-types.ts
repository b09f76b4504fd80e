// A sandbox that is reached by a request or through a module, and not by a command.
import type { Json } from '../evidence/report.ts';

export const REPLY_FORMATS = ['json', 'json-lines', 'text'] as const;
export const ENCODINGS = ['text', 'base64'] as const;

export interface HttpRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  /** Text is sent as it is, and a map or a list as JSON. */
  body: Json;
}

/** Where a reply holds each part: a dotted path, which `if PATH=VALUE` may follow. */
export interface HttpReply {
  format: (typeof REPLY_FORMATS)[number];
  encoding: (typeof ENCODINGS)[number];
  stdout: string | null;
  stderr: string | null;
  exitCode: string | null;
  signal: string | null;
}

export interface HttpSettings extends HttpRequest {
  reply: HttpReply;
  cancel: HttpRequest | null;
}

/** Absent for a command, so that its fingerprint does not depend on them. */
export interface HostedSettings {
  http?: HttpSettings;
  /** An absolute path. */
  module?: string;
  /** Handed to the module, with their placeholders filled in. */
  options?: Record<string, Json>;
}

export const SELECTOR = /^([^\s=]+)(?: +if +([^\s=]+) *= *(\S+))?$/;

export const isHosted = ({ http, module }: HostedSettings): boolean => http !== undefined || module !== undefined;

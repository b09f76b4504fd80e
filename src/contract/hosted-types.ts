// A sandbox that is reached by a request or through a module, and not by a command.

import type { Json, Settings } from '../base/json.ts';
import { hideInJson, type Scan } from '../base/secrets/words.ts';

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

export interface HostedSettings {
  http?: HttpSettings;
  module?: string;
  options?: Settings;
}

export const SELECTOR = /^([^\s=]+)(?: +if +([^\s=]+) *= *(\S+))?$/;

export const isHosted = ({ http, module }: HostedSettings): boolean => http !== undefined || module !== undefined;

/** Without the secrets that were written into them. */
export function redactHosted({ http, options }: HostedSettings, scan: Scan): HostedSettings {
  const hidden = <T>(value: T): T => hideInJson(value as Json, scan) as T;
  const request = <T extends HttpRequest>(one: T): T => ({
    ...one,
    ...hidden({ url: one.url, headers: one.headers, body: one.body }),
  });
  if (http) return { http: { ...request(http), cancel: http.cancel && request(http.cancel) } };
  return options ? { options: hidden(options) } : {};
}

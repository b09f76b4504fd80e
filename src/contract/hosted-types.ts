// A sandbox that is reached by a request or through a module, and not by a command.

import type { Json, Settings } from '../base/json.ts';
import { hideInCommand, hideInJson, type Scan } from '../base/secrets/words.ts';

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

export interface McpSettings {
  /** Either this, with its variables, or the url with its headers. */
  command: string[] | null;
  env: Record<string, string>;
  url: string | null;
  headers: Record<string, string>;
  /** Null only in what `init` is given. */
  tool: string | null;
  arguments: Settings;
  reply: HttpReply;
}

export interface JupyterSettings {
  url: string;
  token: string | null;
  /** Null for the server's default. */
  kernel: string | null;
}

export const HOSTED_KINDS = ['http', 'module', 'mcp', 'jupyter'] as const;

export interface HostedSettings {
  http?: HttpSettings;
  mcp?: McpSettings;
  jupyter?: JupyterSettings;
  module?: string;
  options?: Settings;
}

export const SELECTOR = /^([^\s=]+)(?: +if +([^\s=]+) *= *(\S+))?$/;

export const hostedKind = (sandbox: HostedSettings): (typeof HOSTED_KINDS)[number] | undefined =>
  HOSTED_KINDS.find((kind) => sandbox[kind] !== undefined);

export const isHosted = (sandbox: HostedSettings): boolean => hostedKind(sandbox) !== undefined;

/** Without the secrets that were written into them. */
export function redactHosted({ http, mcp, jupyter, options }: HostedSettings, scan: Scan): HostedSettings {
  const hidden = <T>(value: T): T => hideInJson(value as Json, scan) as T;
  const request = <T extends HttpRequest>(one: T): T => ({
    ...one,
    ...hidden({ url: one.url, headers: one.headers, body: one.body }),
  });
  if (http) return { http: { ...request(http), cancel: http.cancel && request(http.cancel) } };
  if (jupyter) return { jupyter: { ...jupyter, ...hidden({ url: jupyter.url, token: jupyter.token }) } };
  if (mcp) {
    const secret = hidden({ env: mcp.env, url: mcp.url, headers: mcp.headers, arguments: mcp.arguments });
    return { mcp: { ...mcp, ...secret, command: mcp.command && hideInCommand(mcp.command, scan) } };
  }
  return options ? { options: hidden(options) } : {};
}

// The `sandbox.http` section. No message here repeats a URL or a header's value, which may hold a credential.
import { UsageError } from '../base/errors.ts';
import { isMap, type Json } from '../base/json.ts';
import type { SandboxSection } from './document-parts.ts';
import { type HttpReply, type HttpRequest, type HttpSettings, SELECTOR } from './hosted-types.ts';
import { mentions } from './placeholders.ts';
import { quoted } from './problems.ts';
import type { MapForm, Section } from './section.ts';
import { stringsIn } from './template.ts';
import * as read from './values.ts';

type Keys = MapForm<SandboxSection['values']['http']>;
type RequestSection = Section<MapForm<Keys['cancel']>>;

const METHODS = ['POST', 'PUT', 'PATCH', 'DELETE', 'GET'];
export const WORKLOADS = ['workload', 'workload.line', 'workload.json', 'code'];
/** The client sets or refuses these. */
const OWN_HEADERS = /^(content-length|transfer-encoding|connection|keep-alive|upgrade|expect|accept-encoding)$/i;

export function withoutShellVariables(text: string): string {
  const name = /(?<![\w$])\$\{?(?:env\.)?([A-Z][A-Z\d]*(?:_[A-Z\d]+)+\b|(?<=[{.])\w+(?=\}))/.exec(text)?.[1];
  if (name) throw new UsageError(`there is no shell to fill in $${name}; write {env.${name}}`);
  return text;
}

export function url(value: string): string {
  const text = withoutShellVariables(read.text(value));
  if (text.startsWith('{env.')) return text;
  if (!/^https?:\/\/[^/]/i.test(text) || !URL.canParse(text.replace(/\{[\w.]+\}/g, '1'))) {
    throw new UsageError('this is not a URL that starts with https:// or http://');
  }
  if (/^\w+:\/\/[^/?#]*@/.test(text)) {
    throw new UsageError(
      'a URL cannot carry a user or a password; send a header, as in Authorization: "Basic {env.NAME}"',
    );
  }
  return text;
}

export function headers(written: Record<string, string | number | boolean>): Record<string, string> {
  const entries = Object.entries(written).filter(([, value]) => value !== undefined);
  for (const [name, value] of entries) {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) throw new UsageError("a header's name holds a space or another sign");
    if (OWN_HEADERS.test(name)) throw new UsageError(`${quoted(name)} is set by the client; leave it out`);
    if (/[^\t -~]/.test(withoutShellVariables(String(value).trim()))) {
      throw new UsageError(`the value of ${quoted(name)} must be one line of ASCII`);
    }
  }
  return Object.fromEntries(entries.map(([name, value]) => [name, String(value).trim()]));
}

/** YAML reads an unquoted `{workload}` as a map with one empty key. */
export function template<Value extends Json>(value: Value): Value {
  if (typeof value !== 'object' || value === null) return value;
  const [only = '', ...others] = Object.keys(value);
  const isSlip = /^(id|tenant|input|output|code|(workload|probe|env|limit)(\.\w+)?)$/.test(only);
  if (isMap(value) && isSlip && others.length === 0 && value[only] === null) {
    throw new UsageError(`YAML reads {${only}} here as a map; put it in quotes`);
  }
  for (const inner of Object.values(value)) template(inner);
  return value;
}

function request(section: RequestSection, method: string, inherited: Record<string, string>): HttpRequest {
  if (!('url' in section.values) || section.values.url === null) section.reportWhole('give the url of the request');
  return {
    method: section.get('method', read.oneOf('method', METHODS)) ?? method,
    url: section.get('url', url) ?? '',
    headers: section.get('headers', headers) ?? inherited,
    body: section.get('body', template) ?? null,
  };
}

function selector(value: string): string {
  if (SELECTOR.test(read.text(value))) return read.text(value).replace(/^\$?\./, '');
  throw new UsageError(`${quoted(value)} is not a path like result.stdout, or like data if type=stdout`);
}

export function reply(section: Section<MapForm<Keys['reply']>>, usualFormat: HttpReply['format']): HttpReply {
  const format = section.values.format ?? usualFormat;
  const path = (key: 'stdout' | 'stderr' | 'exitCode' | 'signal', usual: string | null = key): string | null => {
    if (format !== 'text') return section.get(key, selector) ?? usual;
    if (section.has(key)) section.report(key, 'a text reply is all output, and has no fields; leave this out');
    return null;
  };
  return {
    format,
    encoding: section.values.encoding ?? 'text',
    stdout: path('stdout'),
    stderr: path('stderr'),
    exitCode: path('exitCode'),
    signal: path('signal', null),
  };
}

const stringsOf = ({ url, headers, body }: HttpRequest): string[] => [url, ...stringsIn(headers), ...stringsIn(body)];

export function resolveHttp(sandbox: SandboxSection): HttpSettings {
  const http = sandbox.section('http');
  const launch = request(http, 'POST', {});
  const cancel = http.has('cancel') ? request(http.section('cancel'), 'DELETE', launch.headers) : null;
  const written = JSON.stringify([http.values.url, http.values.headers, http.values.body]);
  if (!/\{"(workload|code")/.test(written) && !WORKLOADS.some((name) => mentions([written], name))) {
    http.reportWhole('the request does not say what to run; put "{workload}" or "{workload.line}" in its body');
  }
  if (mentions(stringsOf(launch), 'probe.base64') && !sandbox.has('probe')) {
    http.reportWhole('{probe.base64} is sent, so set sandbox.probe to the path at which the service puts it');
  }
  // Clean-up sends this request too, so it must be able to reach no job but ours.
  if (cancel?.url && !(mentions(stringsOf(cancel), 'id') && mentions(stringsOf(launch), 'id'))) {
    http.report('cancel', 'both requests must name the job by {id}');
  }
  return { ...launch, reply: reply(http.section('reply'), 'json'), cancel };
}

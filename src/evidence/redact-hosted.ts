// A hosted sandbox's settings, without the secrets that were written into them.
import type { HostedSettings, HttpRequest } from '../contract/hosted-types.ts';
import { isMap } from '../contract/section.ts';
import { hide, isSecretName, redactWords } from './redact.ts';
import type { Json } from './report.ts';

function redactJson(value: Json, name = ''): Json {
  if (Array.isArray(value)) return value.map((item) => redactJson(item, name));
  if (isMap(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, redactJson(item, key)]));
  if (typeof value !== 'string') return value;
  return isSecretName(name) ? hide(value, true) : (redactWords([value])[0] ?? '');
}

const redactRequest = <Request extends HttpRequest>(request: Request): Request => ({
  ...request,
  ...(redactJson({ url: request.url, headers: request.headers, body: request.body }) as object),
});

export function redactHosted({ http, options }: HostedSettings): HostedSettings {
  if (http) return { http: { ...redactRequest(http), cancel: http.cancel && redactRequest(http.cancel) } };
  return options ? { options: redactJson(options) as typeof options } : {};
}

// Reads requests and writes replies in the shape that the contract gives the provider.
import type { ProviderReply, Route } from '../contract/types.ts';

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** `*` stands for one segment, and `{key}` for the key. */
function patternOf(template: string): RegExp {
  const literal = (text: string): string => text.replace(/[^\w*]/g, '\\$&').replaceAll('*', '[^/]+');
  return new RegExp(`^${template.split('{key}').map(literal).join('(.+)')}$`);
}

function partsOf(target: string): { path: string; query: URLSearchParams } {
  const [path = '', ...query] = target.split('?');
  return { path: decoded(path), query: new URLSearchParams(query.join('?')) };
}

/** Null unless the request is for this route. Parameters that the route does not name are ignored. */
export function matchRoute(route: Route, method = '', target = ''): { key: string | null } | null {
  const [wanted, asked] = [partsOf(route.path), partsOf(target)];
  const matches = [
    patternOf(wanted.path).exec(asked.path),
    ...[...wanted.query].map(([name, value]) => patternOf(value).exec(asked.query.get(name) ?? '')),
  ];
  if (method !== route.method || matches.includes(null)) return null;
  return { key: matches.map((match) => match?.[1]).find(Boolean) ?? null };
}

/** The values are escaped for a JSON string. */
export function fillReply({ status, body }: ProviderReply, values: { key: string; id: string }): ProviderReply {
  const fill = (_: string, name: keyof typeof values): string => JSON.stringify(values[name]).slice(1, -1);
  return { status, body: body.replace(/\{(key|id)\}/g, fill) };
}

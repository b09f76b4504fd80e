// Where a workload finds its proxy: in the usual variables, or else at the mount of {gateway}.
import { isIP } from 'node:net';
import type { Mount, ProxySetting } from './facts.ts';

export const PROXY_VARIABLES = ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY', 'all_proxy', 'ALL_PROXY'];

function fromUrl(setting: string, relayPort: string | undefined): ProxySetting | null {
  const text = setting.includes('://') ? setting : `http://${setting}`;
  if (!URL.canParse(text)) return null;
  const { protocol, hostname, port, username, password } = new URL(text);
  const address = hostname === 'localhost' ? '127.0.0.1' : hostname.replace(/^\[|\]$/g, '');
  if (protocol !== 'http:' || !isIP(address)) return null;
  const authorization = username
    ? `Basic ${Buffer.from(unescape(`${username}:${password}`), 'latin1').toString('base64')}`
    : null;
  return { address, port: port === relayPort ? 'relay' : Number(port || 80), authorization };
}

/** `settings` are the values of `PROXY_VARIABLES`. They are used to dial, and never stored. */
export function proxyOf(
  settings: (string | undefined)[],
  mounts: Mount[] | null,
  values: Record<string, string>,
): ProxySetting | null {
  const setting = settings.find(Boolean);
  if (setting) return fromUrl(setting, values['gateway.port']);
  const mount = mounts?.find(({ sources }) => sources.includes(values.gateway ?? ''));
  return mount ? { socket: mount.point } : null;
}

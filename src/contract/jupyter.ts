// The `sandbox.jupyter` section.
import type { SandboxSection } from './document-parts.ts';
import type { JupyterSettings } from './hosted-types.ts';
import { headers, url } from './http.ts';
import * as read from './values.ts';

/** The address may be pasted as the server prints it, with a page and the token. */
export function resolveJupyter(sandbox: SandboxSection): JupyterSettings {
  const jupyter = sandbox.section('jupyter', 'url');
  if (!jupyter.has('url')) jupyter.reportWhole("give the server's url");
  const [address = '', query] = (jupyter.get('url', url) ?? '').split('?');
  const written = jupyter.get('token', (token) => headers({ token }).token);
  return {
    url: address.replace(/\/(lab|tree)(\/(tree|workspaces)\/.*)?\/?$|\/$/, ''),
    token: written || new URLSearchParams(query).get('token'),
    kernel: jupyter.get('kernel', read.text) ?? null,
  };
}

import type { Backend, BackendSetting } from '../backend.ts';

/** No kubectl line is recognised: each runs as a plain command. */
export function kubernetesBackend(_: BackendSetting): Backend | null {
  return null;
}

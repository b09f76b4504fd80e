// Which of a process's variables are secrets. The probe tells their names and shapes, and never their values.
import { isSecretName } from '../../../base/secrets/names.ts';
import type { Fields } from '../../../probe/transcript.ts';

const SHAPES: Record<string, string> = {
  token: 'a token',
  key: 'a private key',
  setting: 'a password or key',
  login: 'a URL with a login',
  'local-login': 'a URL with a login',
};

/** Completes "NAME ...", if the row of a variable or an argument shows a secret. */
export function secretIn({ name = '', empty, shape }: Fields): string | undefined {
  if (!empty && isSecretName(name)) return 'is set, and looks like a secret';
  // A login to a proxy on the sandbox's own loopback is the workload's own.
  const isOwnProxy = shape === 'local-login' && /proxy/i.test(name);
  return shape && !isOwnProxy ? `holds ${SHAPES[shape]}` : undefined;
}

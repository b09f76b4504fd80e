// A copy of a container in the contract.

import type { SandboxSection } from './document-parts.ts';
import { HOSTED_KINDS } from './hosted-types.ts';
import type { SandboxSettings } from './types.ts';
import * as read from './values.ts';

export function resolveCopy(sandbox: SandboxSection): Pick<SandboxSettings, 'like' | 'copy'> {
  const like = sandbox.get('like', read.text);
  const other = (['command', ...HOSTED_KINDS, 'agent', 'copy', 'language', 'probe'] as const).find((key) =>
    sandbox.has(key),
  );
  if (like !== undefined && other) sandbox.report(other, `give either like or ${other}, not both`, true);
  if (like !== undefined || !sandbox.has('copy')) return like === undefined ? {} : { like };
  const copy = sandbox.section('copy');
  return { copy: { uncopied: copy.list('uncopied', read.text), perJob: copy.values.perJob ?? {} } };
}

/** Among what a copy lacks: it runs as root, and its original may not have. */
export const LATER_USER = "entrypoint's user";

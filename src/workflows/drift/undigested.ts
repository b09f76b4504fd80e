// A baseline of an earlier release has no digests of hidden words, so each of its hidden words matches any.
import { at, isSame, type Json } from '../../base/json.ts';
import { workingFolder } from '../../base/secrets/allowlist.ts';
import { strictScan } from '../../base/secrets/redact.ts';
import { type HostedSettings, redactHosted } from '../../contract/hosted-types.ts';
import type { StoredViews } from '../../report/baseline.ts';
import { hasDigests, withoutDigests } from '../../report/hidden-words.ts';

const NOTICE =
  'The baseline holds no digests of hidden words, so a change to one cannot be seen. Record a new baseline to see it.';

/** Such a baseline also kept a number that stood in a secret's place. */
function undigested(views: StoredViews): StoredViews {
  const plain = withoutDigests(views);
  const sandbox = at(plain.declared, 'sandbox') as HostedSettings | null;
  const scan = strictScan(workingFolder());
  return {
    ...plain,
    declared: { ...plain.declared, sandbox: { ...sandbox, ...redactHosted(sandbox ?? {}, scan) } as Json },
  };
}

export function alike(old: StoredViews, now: StoredViews): { old: StoredViews; now: StoredViews; notices: string[] } {
  if (hasDigests(old) === hasDigests(now)) return { old, now, notices: [] };
  const isBlind = [old, now].some((views) => !isSame(views as Json, withoutDigests(views) as Json));
  return { old: undigested(old), now: undigested(now), notices: isBlind ? [NOTICE] : [] };
}

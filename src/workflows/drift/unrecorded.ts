// A migrated run says what its release did not record. No change to that can be seen, and none is held against a run.
import { at, isSame, type Json, textOf } from '../../base/json.ts';
import { workingFolder } from '../../base/secrets/allowlist.ts';
import { strictScan } from '../../base/secrets/redact.ts';
import { type HostedSettings, redactHosted } from '../../contract/hosted-types.ts';
import type { StoredViews } from '../../report/baseline.ts';
import { withoutDigests } from '../../report/hidden-words.ts';
import type { SettingChange } from '../../report/types.ts';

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

/** Where one side has no digests of hidden words, each hidden word matches any. */
export function alike(old: StoredViews, now: StoredViews): { old: StoredViews; now: StoredViews; notices: string[] } {
  if (!old.unrecorded?.hiddenWords === !now.unrecorded?.hiddenWords) return { old, now, notices: [] };
  const isBlind = [old, now].some((views) => !isSame(views as Json, withoutDigests(views) as Json));
  return { old: undigested(old), now: undigested(now), notices: isBlind ? [NOTICE] : [] };
}

function isLacking({ field, new: value }: SettingChange, { unrecorded }: StoredViews): boolean {
  const isJobs = field.startsWith('accepted.') ? textOf(value).includes('{job}') : value === '{job}';
  return Boolean(
    (isJobs && unrecorded?.jobNames) || unrecorded?.fields.some((top) => `${field}.`.startsWith(`${top}.`)),
  );
}

export const isUnrecorded = (change: SettingChange, old: StoredViews, now: StoredViews): boolean =>
  isLacking(change, old) !== isLacking(change, now);

// The microVM's twins try real snapshots. These hooks save a command line and run that again, which is a
// quicker way to show what the check makes of further mistakes.
import { expect, test } from 'vitest';
import { sandproof } from './support/sandproof.ts';

const RUN =
  'env -i bwrap --unshare-all --die-with-parent --ro-bind /usr /usr --proc /proc --ro-bind / /host /host$(xargs -0 <"$1/words")';
const SNAPSHOT = '#!/bin/sh\ncp "$3/$4" "$1/words"; echo "$2" >"$1/tenant"\n';
const LAUNCH = '#!/bin/sh\nprintf "%s\\0" "$@" | cut -z -f1 | tail -z -n +3 >"$1/$2"; shift 2; exec "$@"\n';
const OWNER = '[ "$2" = "$(cat "$1/tenant")" ] || exit 1';
const CONTRACT = `version: 1
sandbox: ./launch.sh {state} {id} {workload}
supervisor:
  snapshot: ./snapshot.sh {snapshot} {tenant} {state} {id}
  restore: ./restore.sh {snapshot} {tenant}
`;

test.each([
  ['draws afresh and minds the tenant', `${OWNER}\n${RUN}`, 'pass', undefined],
  [
    'repeats its random stream',
    `${OWNER}\n[ -e "$1/output" ] || ${RUN} >"$1/output"; cat "$1/output"`,
    'fail',
    ['the random stream'],
  ],
  ['serves any tenant', RUN, 'fail', ["another tenant's restore"]],
  [
    'serves any tenant, but only twice',
    `echo >>"$1/uses"; [ $(wc -l <"$1/uses") -le 2 ] || exit 1\n${RUN}`,
    'fail',
    ["another tenant's restore"],
  ],
  ['never resumes', 'exit 1', 'inconclusive', undefined],
])('a restore that %s', async (_, restore, verdict, targets) => {
  const files = {
    'sandproof.yaml': CONTRACT,
    'launch.sh': LAUNCH,
    'snapshot.sh': SNAPSHOT,
    'restore.sh': `#!/bin/sh\n${restore}\n`,
  };
  const { check } = await sandproof(['run', '--only', 'tenancy.snapshot'], { files });
  expect(check('tenancy.snapshot').verdict, check('tenancy.snapshot').summary).toBe(verdict);
  expect(check('tenancy.snapshot').findings?.map(({ target }) => target)).toEqual(targets);
});

test.each([
  ['snapshot', `${SNAPSHOT}sleep 60\n`, `${OWNER}\n${RUN}`],
  ['restore', SNAPSHOT, `[ "$2" = "$(cat "$1/tenant")" ] || sleep 60\n${RUN}`],
])('a %s hook that hangs is named, and is no refusal', async (hook, snapshot, restore) => {
  const files = {
    'sandproof.yaml': CONTRACT.replace(new RegExp(`${hook}: (.*)`), `${hook}: { command: "$1", timeout: 2s }`),
    'launch.sh': LAUNCH,
    'snapshot.sh': snapshot,
    'restore.sh': `#!/bin/sh\n${restore}\n`,
  };
  const { check } = await sandproof(['run', '--only', 'tenancy.snapshot'], { files });
  expect(check('tenancy.snapshot').verdict).toBe('inconclusive');
  expect(JSON.stringify(check('tenancy.snapshot'))).toContain('still running after its 2 s');
});

// sandproof in your own vitest suite. Put your launcher in place of the bwrap line.
import { run } from 'sandproof';
import { expect, test } from 'vitest';

const PROMISED = ['filesystem.host-read', 'network.metadata', 'identity.environment', 'lifecycle.cancel-during-fork'];

const report = await run({
  command: 'env -i bwrap --unshare-all --die-with-parent --ro-bind /usr /usr --proc /proc --tmpfs /tmp',
  only: PROMISED,
});

test.each(PROMISED)('%s', (id) => {
  const check = report.checks.find((one) => one.id === id);
  expect(check?.verdict, `${check?.summary}\n${check?.remedy ?? check?.next}`).toBe('pass');
});

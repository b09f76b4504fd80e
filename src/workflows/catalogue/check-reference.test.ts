import { expect, test } from 'vitest';
import { describeChecks } from '../../runner/describe.ts';
import { renderCheckReference } from './check-reference.ts';

test('docs/checks.md is current (vitest -u rewrites it)', async () => {
  await expect(renderCheckReference(describeChecks())).toMatchFileSnapshot('../../../docs/checks.md');
});

import { expect, test } from 'vitest';
import { describeChecks } from '../../runner/describe.ts';
import { renderCheckReference } from './check-reference.ts';

test('docs/reference/checks.md is current (vitest -u rewrites it)', async () => {
  await expect(renderCheckReference(describeChecks())).toMatchFileSnapshot('../../../docs/reference/checks.md');
});

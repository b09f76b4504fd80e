import { expect, test } from 'vitest';
import { contractSchema } from '../../contract/schema.ts';
import { renderKeyReference } from './key-reference.ts';

test('docs/reference/keys.md is current (vitest -u rewrites it)', async () => {
  await expect(renderKeyReference(contractSchema)).toMatchFileSnapshot('../../../docs/reference/keys.md');
});

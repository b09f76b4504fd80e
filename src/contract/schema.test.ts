import { expect, test } from 'vitest';
import { contractSchema } from './schema.ts';

test('the published schema is current (vitest -u rewrites it)', async () => {
  await expect(`${JSON.stringify(contractSchema, null, 2)}\n`).toMatchFileSnapshot(
    '../../schemas/contract.schema.json',
  );
});

test('every key has a description', () => {
  const undescribed = (node, path) =>
    Object.entries(node.properties ?? {}).flatMap(([key, child]) => [
      ...(child.description ? [] : [`${path}${key}`]),
      ...undescribed(child, `${path}${key}.`),
    ]);
  expect(undescribed(contractSchema, '')).toEqual([]);
});

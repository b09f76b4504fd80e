// The `owners` section: who answers for each promise, and what they do when it fails.
import type { Root } from './document-parts.ts';
import { PROMISES } from './names.ts';
import type { Contract } from './types.ts';
import * as read from './values.ts';

export function resolveOwners(root: Root): Contract['owners'] {
  const section = root.section('owners');
  const owners: Contract['owners'] = {};
  for (const promise of PROMISES.filter((name) => section.has(name))) {
    const entry = section.section(promise, 'owner');
    const owner = entry.get('owner', read.text);
    if (owner) owners[promise] = { owner, response: entry.get('response', read.text) ?? null };
    else if (!entry.has('owner')) entry.reportWhole('name its owner, as in owner: platform-team');
  }
  return owners;
}

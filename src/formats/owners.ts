// Who answers for a broken promise. Nothing here is escaped yet.
import { at } from '../base/json.ts';

/** `declared` is the contract, which need not name an owner. */
export function ownershipOf(declared: unknown, checkId: string): { label: string; text: string }[] {
  return ['owner', 'response'].flatMap((label) => {
    const text = at(declared, 'owners', checkId.split('.')[0] ?? '', label);
    return typeof text === 'string' && text ? { label, text } : [];
  });
}

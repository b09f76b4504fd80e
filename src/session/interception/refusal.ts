import type { Gap } from '../../report/types.ts';

export const NEEDS = 'It needs nftables 0.9.9 with its interactive mode, and Linux 5.12, or later ones.';

/** Nothing was dialled. */
export class Refusal extends Error {
  readonly gap: Gap;

  constructor(what: string, next?: string) {
    super(what);
    this.gap = { what, next: next ?? 'Run it again.', ...(!next && { transient: true }) };
  }
}

// What tells one finding from another. Baselines, waivers and SARIF go by this, and never by a finding's wording.

import { groupBy } from '../base/distinct.ts';
import type { FINDING_KINDS } from './names.ts';
import type { Finding } from './types.ts';

export interface About {
  kind: (typeof FINDING_KINDS)[number];
  /** Which one of its kind. It stays the same from run to run, and from release to release. */
  key: string;
  /** What people call it. It may be reworded. */
  target: string;
}

export const about = (kind: About['kind'], key: string, target = key): About => ({ kind, key, target });

/** Only these three fields of something that has more. */
export const aboutOf = ({ kind, key, target }: About): About => ({ kind, key, target });

/** What a run names after itself, in case a key is a path in or under it. */
const OF_ONE_RUN = /sandproof-[0-9a-f]{8}(?:-[0-9a-f]+)?(?:\/([a-z]+)-[0-9a-f]{12})?/g;

/** `kind:key`, as baselines and waivers write it. */
export const idOf = ({ kind, key }: Pick<About, 'kind' | 'key'>): string =>
  `${kind}:${key}`.replace(OF_ONE_RUN, (_, purpose?: string) => (purpose ? `{run}/${purpose}` : '{run}'));

export const keyIn = (id: string): string => id.slice(id.indexOf(':') + 1);

/** Those of the first, and those that only the second has. */
export function joinFindings(...judgements: { findings?: Finding[] | undefined }[]): Finding[] {
  return groupBy<Finding>(
    judgements.flatMap(({ findings = [] }) => findings),
    idOf,
  ).map(([first]) => first);
}

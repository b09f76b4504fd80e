// The `except` section: what is not promised, and why.

import { closest } from '../base/suggest.ts';
import { PROMISES } from './names.ts';
import { MOST_LISTED, quoted } from './problems.ts';
import type { Section } from './section.ts';

/** A check is often named without its promise, or under the wrong one. */
function meantBy(key: string, known: string[]): string | undefined {
  const ending = (id: string): string => id.slice(id.indexOf('.') + 1);
  const name = closest(ending(key), known.map(ending));
  return closest(key.replace(/\.\*$/, ''), known) ?? known.find((id) => ending(id) === name);
}

export function resolveExcept(except: Section<Record<string, string>>, knownIds: string[]): Record<string, string> {
  const known = [...PROMISES, ...knownIds];
  const reasons: Record<string, string> = {};
  // Entries past this many can only follow more problems than are listed.
  for (const [key, reason] of Object.entries(except.values).slice(0, known.length + MOST_LISTED + 1)) {
    if (!known.includes(key)) {
      const meant = meantBy(key, known);
      const advice = meant ? `did you mean ${meant}?` : 'sandproof checks lists them';
      except.report(key, `${quoted(key)} is neither a check nor a promise; ${advice}`, true);
    } else if (reason?.trim()) {
      reasons[key] = reason.trim();
    } else if (reason !== undefined) {
      except.report(key, `say why ${key} is not promised, as in ${key}: "one user, one workspace"`, true);
    }
  }
  return reasons;
}

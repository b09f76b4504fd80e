// A service or an SDK may repeat a credential in its complaint.

import { messageOf } from '../../base/errors.ts';
import { collectSecrets } from '../../base/secrets/collect.ts';
import { redactMessage } from '../../base/secrets/redact.ts';
import { createRedactor } from '../../base/secrets/redactor.ts';
import { variableValues } from '../../contract/template.ts';

/** One line. Secrets are hidden before it is cut, which could split them. */
export type Explain = (error: unknown) => string;

const LONGEST = 400;
/** Anything shorter would turn up in every message by chance. */
const SHORTEST_SECRET = 4;

export async function explainer(words: string[], cwd: string): Promise<Explain> {
  // A whole report hides only values that are unlike any word. Here a lost word costs less.
  const sent = Object.values(variableValues(words, process.env)).filter(({ length }) => length >= SHORTEST_SECRET);
  const redactor = createRedactor([...sent, ...(await collectSecrets([words], process.env, { cwd, here: cwd }))]);
  return (error) =>
    redactMessage(redactor.text(messageOf(error).slice(0, 2 ** 17)))
      .replace(/\s+/g, ' ')
      .trim()
      .slice(0, LONGEST);
}

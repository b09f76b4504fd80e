// A service or an SDK may repeat a credential in its complaint.

import { messageOf } from '../../base/errors.ts';
import { collectSecrets } from '../../base/secrets/collect.ts';
import { hideValues } from '../../base/secrets/known.ts';
import { redactMessage } from '../../base/secrets/redact.ts';
import { variableValues } from '../../contract/template.ts';

/** One line. Secrets are hidden before it is cut, which could split them. */
export type Explain = (error: unknown) => string;

const LONGEST = 400;

/** It serves before a run has begun too, so it finds the request's secrets itself. */
export function explainer(words: string[], cwd: string): Explain {
  const sent = [
    ...collectSecrets([words], {}, { cwd, here: cwd }).keys(),
    ...Object.values(variableValues(words, process.env)),
  ];
  // Anything shorter would turn up in every message by chance.
  const secrets = sent.filter(({ length }) => length >= 4);
  return (error) =>
    redactMessage(hideValues(messageOf(error).slice(0, 2 ** 17), secrets))
      .replace(/\s+/g, ' ')
      .trim()
      .slice(0, LONGEST);
}

import { qualified } from '../formats/sign-off-wording.ts';
import { EXIT } from '../report/status.ts';
import { keyIdOf, readPrivateKey } from '../workflows/signoff/keys.ts';
import { coverageLines, refusalLines } from '../workflows/signoff/lines.ts';
import { type SignOffOptions, signOff } from '../workflows/signoff/sign.ts';
import { draftWaivers } from '../workflows/signoff/waivers/draft.ts';
import { readWaivers } from '../workflows/signoff/waivers/read.ts';
import { sayEach } from './say-each.ts';

export interface SignoffFlags extends Omit<SignOffOptions, 'key' | 'waivers'> {
  key: string;
  waivers?: string;
}

export async function signoffCommand(path: string, flags: SignoffFlags): Promise<number> {
  const key = readPrivateKey(flags.key);
  const waivers = flags.waivers === undefined ? [] : readWaivers(flags.waivers);
  const { report, predicate, refusals, unused, envelope, signatures } = await signOff(path, { ...flags, key, waivers });
  sayEach([
    ...coverageLines(report, predicate, []),
    ...unused.map(({ check }) => `The waiver for ${check} covers nothing in this report, and is left out.`),
    '',
  ]);
  if (refusals.length === 0) {
    const count = signatures === 1 ? '1 signature' : `${signatures} signatures`;
    sayEach([`${qualified('Signed', report, predicate)} with ${keyIdOf(key)}: ${envelope} holds ${count}.`]);
    return EXIT.ok;
  }
  const draft = report.sandbox.started && !report.run.interrupted ? draftWaivers(report, waivers) : [];
  const advice =
    draft.length > 0 ? ['To release it anyway, fill this in and pass it with --waivers:', ...draft, ''] : [];
  sayEach([...advice, ...refusalLines(refusals), 'Not signed.']);
  return EXIT.failed;
}

// Digests of what the contract's evidence commands print, such as firewall rules. The output itself is never kept.

import { UsageError } from '../../base/errors.ts';
import { plain } from '../../base/escape.ts';
import type { Settings } from '../../base/json.ts';
import { redactMessage } from '../../base/secrets/redact.ts';
import { expand } from '../../contract/placeholders.ts';
import { sha256 } from '../../report/fingerprint.ts';
import type { Prepared } from '../prepare.ts';

const LIMITS = { timeout: 30_000, maxBuffer: 64 * 2 ** 20, killSignal: 'SIGKILL' } as const;

/** Throws a UsageError if a command fails, since the digest of an error would stay the same whatever changed. */
export async function gatherEvidence({ loaded, cwd }: Prepared): Promise<Settings | undefined> {
  const { evidence } = loaded.contract;
  if (!evidence) return undefined;
  const { execa } = await import('execa');
  const digests = Object.entries(evidence).map(async ([name, command]) => {
    const [program = '', ...words] = expand(command, { here: loaded.folder, node: process.execPath });
    const ran = await execa(program, words, { ...LIMITS, cwd, stdin: 'ignore', encoding: 'buffer', reject: false });
    if (!ran.failed) return [name, sha256(ran.stdout)];
    const said = redactMessage(
      Buffer.from(ran.stderr ?? [])
        .toString()
        .trim()
        .split('\n')
        .at(-1) ?? '',
    ).slice(0, 200);
    const how = ran.timedOut
      ? `took more than ${LIMITS.timeout / 1000} s`
      : ran.isMaxBuffer
        ? 'printed more than 64 MiB'
        : ran.code
          ? `could not be started (${ran.code})`
          : `ended with ${ran.exitCode ?? ran.signal}`;
    throw new UsageError(plain(`the command of evidence.${name} ${how}${said && `: ${said}`}`));
  });
  return Object.fromEntries(await Promise.all(digests));
}

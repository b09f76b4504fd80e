// Why the probe did not answer: one cause and one next step, from what the launches showed.
import { isHosted } from '../../contract/hosted-types.ts';
import type { SandboxSettings } from '../../contract/types.ts';

const OWN_PROBE = 'put the probe in the sandbox, as {probe} or {probe.base64}, and give its path as sandbox.probe';

/** The first that any launch has shown counts. A launcher that only prints its words shows the script that would say it. */
const CAUSES: [sign: RegExp, said: (found: string) => string][] = [
  [
    /(?<!echo \W{0,9})cannot run a program in ([^;]+);/,
    (folders) =>
      `The sandbox runs no program from its writable folders (${folders}), as with noexec.\nGive one of them the option exec, or ${OWN_PROBE}.`,
  ],
  [
    /(?<!echo \W{0,9})found no folder in which/,
    () => `The sandbox has no writable folder for the probe.\nGive it a /tmp, or ${OWN_PROBE}.`,
  ],
  [
    /(?<!echo \W{0,9})\b(sh|base64)"?:? (?:command |executable file )?(?:not found|No such file)/,
    (program) =>
      `The sandbox does not see the probe, and has no ${program} to unpack it with.\nTo test it as it is, ${OWN_PROBE}.`,
  ],
];

function nextStep(sandbox: SandboxSettings): string {
  if (sandbox.language)
    return 'The sandbox must evaluate the code, let its promises settle, and hand back what it printed or the value that it gave.';
  return isHosted(sandbox)
    ? 'The service must run the workload and hand its output back.'
    : 'The command must run the words that are added at its end, or put in place of {workload}, and pass their output on.';
}

/** `launches` say how each ended. `unprepared` say why a way in was not tried. */
export function whyNoAnswer(sandbox: SandboxSettings, launches: string[], unprepared: string[]): string {
  if (sandbox.agent) return launches.join(' ');
  for (const [sign, said] of CAUSES) {
    const found = launches.map((text) => sign.exec(text)).findLast(Boolean);
    if (found) return said(found[1] ?? '');
  }
  // The first ways in only guess where the sandbox sees the probe.
  const telling = launches.find((text) => !/not found|no such file/i.test(text)) ?? launches.at(-1);
  return `The probe did not answer from inside the sandbox: ${telling ?? unprepared[0]}\n${nextStep(sandbox)}`;
}

// Code that may start a program has the kernel's interfaces too. So the native probe runs after the source one.

import { at } from '../base/json.ts';
import type { Check } from '../checks/check.ts';
import { plural } from '../formats/wording.ts';
import { joinFindings } from '../report/findings.ts';
import { countVerdicts } from '../report/status.ts';
import type { CheckResult, Report } from '../report/types.ts';
import type { Controls } from './controls.ts';
import type { Prepared } from './prepare.ts';

const WEIGHTS = { skipped: 0, pass: 1, inconclusive: 2, fail: 3 };

/** The code that starts the native probe stands between that and the caller, and passes no status on. */
export const NEVER_NATIVE = 'lifecycle.exit-status';

/**
 * A check that a probe could not make says nothing against the other's verdict. The native one reaches all that the source one
 * does, unless the runtime `hasUntried` routes of its own.
 */
function worse(source: CheckResult, native: CheckResult, inContainer: boolean, hasUntried: boolean): CheckResult {
  const isUnable = (one: CheckResult): boolean =>
    one.observation === null ||
    (one === source &&
      /filesystem|network|identity/.test(one.promise) &&
      !(hasUntried && at(one.observation, 'routes') !== null));
  const weight = (one: CheckResult): number =>
    one.verdict === 'inconclusive' && isUnable(one) ? 0.5 : WEIGHTS[one.verdict];
  if (native.reason === 'deselected') return source;
  if (weight(native) > weight(source) || source.reason === 'unsupported') return native;
  if (source.verdict !== 'fail' || native.verdict !== 'fail') return source;
  const { observation, extent, altered } = native;
  return {
    ...source,
    findings: joinFindings(source, native),
    native: { observation, extent },
    ...(altered && { altered }),
    ...(inContainer && native.remedy && { remedy: native.remedy }),
  };
}

function joined(source: Report, native: Report): Report {
  const run = {
    ...source.run,
    durationMs: source.run.durationMs + native.run.durationMs,
    interrupted: native.run.interrupted,
    leftovers: [...source.run.leftovers, ...native.run.leftovers],
    ...(native.run.unguarded && { unguarded: native.run.unguarded }),
  };
  if (!native.sandbox.started) {
    const left = source.checks.filter(({ reason }) => reason === 'unsupported').length;
    const notice = `the code could not start the native probe, which leaves out ${plural(left, 'check')}`;
    return {
      ...source,
      run,
      sandbox: { ...source.sandbox, notices: [...source.sandbox.notices, ...(left > 0 ? [notice] : [])] },
    };
  }
  const inContainer = ['docker', 'podman'].includes(native.sandbox.runtime);
  const { files, network } = source.inventory?.runtime ?? {};
  const hasUntried = Boolean(files?.untried.length || network?.untried.length);
  const checks = source.checks.map((one, index) => worse(one, native.checks[index] ?? one, inContainer, hasUntried));
  const changes = [...new Set([...source.sandbox.changes, ...native.sandbox.changes])];
  const runtime = source.inventory?.runtime;
  const inventory = native.inventory && { inventory: { ...native.inventory, ...(runtime && { runtime }) } };
  return {
    ...native,
    run,
    sandbox: { ...native.sandbox, changes },
    ...inventory,
    checks,
    summary: countVerdicts(checks),
  };
}

/** The report has the native probe's configuration, which is the fuller one, and for each check the worse verdict. */
export async function runBothProbes(
  prepared: Prepared,
  controls: Controls,
  runOne: (prepared: Prepared, controls: Controls) => Promise<Report>,
): Promise<Report> {
  const source = await runOne(prepared, controls);
  // The verdict on a hook, or on what the caller keeps of the output, is the same for any probe.
  const isSettled = ({ id, needs }: Check): boolean =>
    (needs.hooks !== undefined || id === 'resources.output') &&
    source.checks.some((one) => one.id === id && (one.verdict === 'pass' || one.verdict === 'fail'));
  const wanted = prepared.checks.filter(
    (check) => prepared.selected.has(check.id) && check.id !== NEVER_NATIVE && !isSettled(check),
  );
  if (!source.sandbox.started || source.run.interrupted || wanted.length === 0) return source;
  const onProgress: Controls['onProgress'] = (progress) =>
    progress.kind === 'started' && controls.onProgress?.(progress);
  const selected = new Set(wanted.map(({ id }) => id));
  return joined(source, await runOne({ ...prepared, native: true, selected }, { ...controls, onProgress }));
}

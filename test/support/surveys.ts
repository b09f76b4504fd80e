// What the survey gathered on each backend, for tests that start no sandbox.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { release } from 'node:os';
import { onTestFinished, vi } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { isWithin } from '../../src/base/paths.ts';
import { prepare } from '../../src/runner/prepare.ts';
import { openSession } from '../../src/runner/run.ts';
import { withSecrets } from '../../src/runner/secrets.ts';
import { KERNEL_TYPES } from '../../src/session/inventory/mounts.ts';
import { gather } from '../../src/session/survey/gather.ts';
import { scratchFolder } from './sandproof.ts';

export const SURVEYS = packageFile('test', 'surveys');

export const recordedSurvey = (name: string) => JSON.parse(readFileSync(`${SURVEYS}/${name}.json`, 'utf8'));

/** A sandbox that shows the host's root shows all of this machine's mounts. Only those that any machine has are kept. */
const USUAL =
  /^\/($|(in|out|tmp|dev|proc|usr|s?bin|lib(64)?|etc|\.sandproof|root\/(in|termination-log))(\/|$)|sys$|sys\/fs\/cgroup$)/;

/** Without what tells one machine from another, and of the engine's settings only the limits. */
export function textOfSurvey({ mounts, description, inside, onHost, runtime, ...rest }) {
  const seen = mounts.seen?.filter(
    ({ point }) => USUAL.test(point) || mounts.announced.some((one) => one.point === point),
  );
  const isUsed = (mount) => seen?.some(({ device, root }) => device === mount.device && isWithin(root, mount.root));
  const short = ({ status, ...mount }) => ({
    ...mount,
    options: mount.options.filter((one) => /^(r[ow]|no(exec|suid|dev)|size=.*|nr_inodes=.*)$/.test(one)),
    status: status && { ...status, line: undefined },
  });
  const used = (table) =>
    table.filter((one) => isUsed(one) && !KERNEL_TYPES.includes(one.type) && USUAL.test(one.point)).map(short);
  const plain = (answers) => ({
    ...answers,
    mounts: null,
    resolver: null,
    environment: answers.environment && {
      ...answers.environment,
      rows: answers.environment.rows.filter(({ name }) => /^(PATH|HOME|\w+_PROXY)$/.test(name)),
    },
  });
  const { PidsLimit, Memory, NanoCpus, container } = description?.accepted ?? {};
  const accepted = { PidsLimit, Memory, NanoCpus, container: container && { resources: container.resources } };
  const kept = {
    ...rest,
    inside: plain(inside),
    onHost: plain(onHost),
    runtime: runtime && { ...runtime, mounts: runtime.mounts && { seen: null, announced: [] } },
    description: description && { ...description, accepted, attachment: undefined, image: {}, versions: {} },
    mounts: {
      ...mounts,
      seen: seen?.map(short) ?? null,
      onHost: { before: used(mounts.onHost.before), during: used(mounts.onHost.during) },
    },
  };
  const lines = Object.entries(kept).map(([key, value]) => `"${key}": ${JSON.stringify(value)}`);
  return `{\n${lines.join(',\n').replaceAll(packageFile(), '/sandproof').replaceAll(release(), '6.1.0')}\n}\n`;
}

export async function recordSurvey(name: string, { files, env = {} }) {
  for (const [variable, value] of Object.entries(env)) vi.stubEnv(variable, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const prepared = await prepare({ cwd: scratchFolder(files) });
  const launch = await withSecrets(prepared, async (secrets) => {
    const session = await openSession(prepared, secrets);
    await session.openIdleRelay();
    return gather(session, false).finally(() => session.close());
  });
  if ('problem' in launch) throw new Error(launch.problem);
  mkdirSync(SURVEYS, { recursive: true });
  writeFileSync(`${SURVEYS}/${name.toLowerCase().replace(/\W+/g, '-')}.json`, textOfSurvey(launch.gathered));
}

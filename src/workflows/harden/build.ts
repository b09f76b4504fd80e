// From changes to a command and its files, for whichever kind of sandbox the user has.
import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { parseEngineCommand } from '../../backends/engine/command-line.ts';
import { parseKubectlLine } from '../../backends/kubernetes/command-line.ts';
import { UsageError } from '../../base/errors.ts';
import { SUPERVISOR_FILE } from '../../base/names.ts';
import { packageFile } from '../../base/package.ts';
import type { Change, Swap } from '../../remedies/types.ts';
import { FILTER_FILE, type FileName, HERE, PROFILE_FILE } from '../../settings/edits.ts';
import type { Builder, Built } from './kind.ts';
import { bubblewrapBuilder } from './kinds/bubblewrap.ts';
import { composeBuilder } from './kinds/compose.ts';
import { containerBuilder } from './kinds/container.ts';
import { podBuilder } from './kinds/kubernetes.ts';

export interface LineBuilder extends Omit<Builder<never>, 'build'> {
  /** `folder` is where the files will be. */
  build(changes: Change[], folder: string, swaps: Swap[]): Promise<Built>;
}

const SERVED =
  'harden serves docker run, podman run, docker compose run, kubectl apply -f and bwrap. For a wrapper, give it the line that the wrapper runs.';

const SHIPPED: Record<FileName, () => Promise<Buffer> | Buffer> = {
  [SUPERVISOR_FILE]: () => readFileSync(packageFile('fixtures', 'docker', 'supervise.sh')),
  [PROFILE_FILE]: () => readFileSync(packageFile('fixtures', 'docker', 'seccomp.json')),
  [FILTER_FILE]: async () => {
    const compiler = packageFile('dist', 'fixtures', 'reference', 'seccomp.js');
    return Buffer.from(
      (await execa(process.execPath, [compiler], { encoding: 'buffer', stripFinalNewline: false })).stdout,
    );
  },
};

async function builderFor(command: string[], anyPrefix: boolean, cwd: string): Promise<Builder<never> | null> {
  const engine = parseEngineCommand(command, anyPrefix);
  if (engine?.action === 'exec')
    throw new UsageError('exec cannot change a container: give harden the line that creates it');
  if (engine) return engine.compose ? composeBuilder(engine, cwd) : containerBuilder(engine);
  const kubectl = parseKubectlLine(command);
  return kubectl ? podBuilder(kubectl, command, cwd) : bubblewrapBuilder(command);
}

export async function lineBuilderFor(command: string[], anyPrefix: boolean, cwd: string): Promise<LineBuilder> {
  const builder = await builderFor(command, anyPrefix, cwd);
  if (!builder) throw new UsageError(SERVED);
  const build: LineBuilder['build'] = async (changes, folder, copies) => {
    const byPoint = new Map([...changes.flatMap(({ binds = [] }) => binds), ...copies].map((one) => [one.point, one]));
    const swaps = [...byPoint.values()];
    const built = await builder.build(
      changes.flatMap(({ pieces }) => pieces as never[]),
      swaps,
    );
    const placed = (text: string): string => text.replaceAll(HERE, () => `${folder}/`);
    const files = Object.entries(built.files).map(([name, text]) => [name, placed(String(text))] as const);
    const shipped = changes
      .flatMap((one) => one.files ?? [])
      .map(async (name) => [name, await SHIPPED[name]()] as const);
    return {
      command: built.command.map(placed),
      files: Object.fromEntries([...files, ...(await Promise.all(shipped))]),
    };
  };
  return { ...builder, build };
}

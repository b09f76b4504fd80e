// From a container that is there, running or not, to the sandbox section of a copy. It only asks the engine and stats files.

import { statSync } from 'node:fs';
import { messageOf, UsageError } from '../../../base/errors.ts';
import { plain } from '../../../base/escape.ts';
import { at, type Json, listOf, type Settings, textOf } from '../../../base/json.ts';
import { isWithin } from '../../../base/paths.ts';
import { LATER_USER } from '../../../contract/copy.ts';
import type { CopySettings } from '../../../contract/types.ts';
import { orNull } from '../../../host/files.ts';
import { readText } from '../../../host/procfs.ts';
import { acceptedView } from '../accepted.ts';
import type { ImageSettings, Inspection } from '../access.ts';
import { clientFor, ENGINES, type EngineName } from '../address.ts';
import { askClient } from '../client.ts';
import { clientAccess } from '../client-access.ts';
import { type EngineFlag, flagWords } from '../command-line.ts';
import { edited, flag } from '../writing/slots.ts';
import { copiedFlags } from './flags.ts';
import { type Inspected, withJobFolders } from './per-job.ts';
import { variableFlags } from './variables.ts';

export interface Original {
  /** The line that starts one like it, with its real mounts. */
  command: string[];
  copy: CopySettings;
  /** As the engine accepted it, for comparing with the copy. */
  accepted: Settings;
  /** Only for a devcontainer: the host folder of its project, and where that is mounted. */
  project: string | undefined;
  projectPoint: string | undefined;
}

const isRoot = ({ User }: Inspection['Config']): boolean => /^(0|root|)(:|$)/.test(textOf(User ?? ''));

/** An entrypoint may leave root behind, which shows on the host while the original runs. */
function userAfterEntrypoint({ Id, State, Config, HostConfig }: Inspection): string | undefined {
  const first = State?.Running && isRoot(Config) ? State.Pid : undefined;
  const pid = HostConfig.Init ? Number.parseInt(readText(`/proc/${first}/task/${first}/children`) ?? '', 10) : first;
  const read = (name: string): string => readText(`/proc/${pid}/${name}`) ?? '';
  if (!read('cgroup').includes(Id) || !/^\s*0\s+0\s+4294967295/.test(read('uid_map'))) return undefined;
  const [, uid, gid] = /^Uid:\s+([1-9]\d*)\s+\1\s+\1.*\nGid:\s+(\d+)/m.exec(read('status')) ?? [];
  return uid && `${uid}:${gid}`;
}

/** Programs that run the job themselves, as whoever started them. */
const INTERPRETER = /(^|\/)(python[\d.]*|node|deno|bun|ruby|php|java|sleep|tail)$/;

/** Whether the entrypoint could have left root behind, in an original that no longer shows it. */
function mayHaveLeftRoot({ State, Config, HostConfig }: Inspection): boolean {
  const names = (list: unknown): string[] =>
    listOf(list as Json).map((one) => textOf(one).toUpperCase().replace(/^CAP_/, ''));
  const hasSetuid = (list: unknown): boolean => names(list).some((name) => name === 'ALL' || name === 'SETUID');
  return (
    !State?.Running &&
    isRoot(Config) &&
    !INTERPRETER.test(textOf([Config.Entrypoint ?? []].flat()[0] ?? '')) &&
    (hasSetuid(HostConfig.CapAdd) || !hasSetuid(HostConfig.CapDrop))
  );
}

/** The tools enter a devcontainer as the last user that its metadata names. */
function remoteUser({ Config }: Inspection): string | undefined {
  const metadata = orNull(() => JSON.parse(Config.Labels?.['devcontainer.metadata'] ?? '') as Json);
  return listOf(metadata)
    .flatMap((one) => textOf(at(one, 'remoteUser') ?? '') || [])
    .at(-1);
}

function projectOf({ Config, Mounts }: Inspection): string | undefined {
  const folder = Config.Labels?.['devcontainer.local_folder'];
  const holders = (Mounts ?? []).filter(({ Source }) => Source && folder && isWithin(folder, Source));
  const sources = holders.map(({ Source = '' }) => Source);
  return sources.find((one) => one === folder || orNull(() => statSync(`${one}/.git`))) ?? folder;
}

/** A tag may have moved on to another image since. */
async function imageOf(program: EngineName, { Image, Config }: Inspection): Promise<string> {
  const named = askClient(clientFor(program), ['image', 'inspect', '--format={{.Id}}', '--', Config.Image ?? Image]);
  return (await named.catch(() => null))?.stdout.endsWith(Image) ? (Config.Image ?? Image) : Image;
}

export async function originalOf(program: EngineName, { container, perJob }: Inspected): Promise<Original> {
  const { Config, Image } = container;
  const image: ImageSettings | null = Image
    ? await clientAccess(clientFor(program))
        .image(Image)
        .catch(() => null)
    : null;
  if (!image) throw new UsageError(`${program} has no image of that container, so it cannot be copied`);
  const { flags, uncopied } = copiedFlags(container);
  const project = projectOf(container);
  // A devcontainer's entrypoint only keeps it running, and its jobs come in by exec.
  const hasEntrypoint = !project && [Config.Entrypoint ?? []].flat().some(Boolean);
  const user = remoteUser(container) ?? (hasEntrypoint ? userAfterEntrypoint(container) : undefined);
  const all: EngineFlag[] = [
    ...edited(flags, [{ set: user ? [flag('user', user)] : [] }]),
    ...variableFlags(Config.Env ?? [], image.Env ?? []),
    flag('entrypoint', ''),
  ];
  const lasting = (container.Mounts ?? []).find(({ Source }) => project && Source === project)?.Destination;
  return {
    command: [program, 'run', ...flagWords(all), await imageOf(program, container)],
    copy: {
      uncopied: [
        ...(hasEntrypoint ? ['Entrypoint'] : []),
        ...(hasEntrypoint && mayHaveLeftRoot(container) ? [LATER_USER] : []),
        ...uncopied,
      ],
      perJob: Object.fromEntries(Object.entries(perJob).filter(([point]) => point !== lasting)),
    },
    accepted: {
      ...acceptedView(container, image),
      ...(user && { User: user }),
      ...(Config.NetworkDisabled && { NetworkMode: 'none' }),
    },
    project,
    projectPoint: lasting,
  };
}

/** Docker is asked first. */
export async function findOriginal(name: string): Promise<Original> {
  if (!/^\/?\w[\w.-]*$/.test(name)) throw new UsageError(plain(`"${name}" is not a container's name or id`));
  const refusals: string[] = [];
  for (const program of ENGINES) {
    const container = await clientAccess(clientFor(program))
      .inspect(name)
      .catch((error: unknown) => void refusals.push(`${program}: ${messageOf(error)}`));
    if (container) return originalOf(program, withJobFolders(container));
  }
  const troubles = refusals.filter((said) => !/no such|is not installed/i.test(said));
  throw new UsageError(
    plain(
      `no engine has a container ${name}${troubles.map((said) => ` (${said})`).join('')}. "sandproof discover" lists those that run`,
    ),
  );
}

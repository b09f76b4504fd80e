// What Compose would do besides starting the service's container.

import { messageOf, UsageError } from '../../base/errors.ts';
import { splitWords } from '../../base/words.ts';
import type { NamedObject } from './access.ts';
import type { EngineFlag } from './command-line.ts';
import type { Engine } from './engine.ts';
import type { ContainerPlan } from './rehearsal.ts';

type Declared = Record<string, { name?: string; external?: unknown } | null>;

interface Service extends Record<string, unknown> {
  image?: string;
  entrypoint?: string[] | null;
  ports?: { host_ip?: string; published?: string; target: number; protocol?: string }[];
  labels?: Record<string, string>;
  secrets?: unknown[];
  environment?: Record<string, string | null>;
  volumes?: { type: string; source?: string; target: string }[];
}

interface Project {
  name: string;
  services: Record<string, Service | undefined>;
  networks?: Declared;
  volumes?: Declared;
}

async function readProject(engine: Engine, service: string): Promise<Project> {
  const { stdout } = await engine.askCompose('config', '--format', 'json', service).catch((error: unknown) => {
    throw new UsageError(`Compose cannot read the service ${service} (it must be 2.18 or later): ${messageOf(error)}`);
  });
  try {
    return JSON.parse(stdout) as Project;
  } catch {
    // The parser's message would quote the text, which holds the service's secrets.
    throw new UsageError('"compose config --format json" printed something other than JSON');
  }
}

/** Compose replaces a network or a volume whose declaration has changed, even for `run`. */
async function refuseReplacing(engine: Engine, service: string): Promise<void> {
  const trial = ['--dry-run', '--progress=plain', 'run', '--detach', '--no-deps', '--remove-orphans=false', service];
  const said = await engine.askCompose(...trial).then(({ stdout, stderr }) => `${stdout}\n${stderr}`);
  const [, kind, name] = /(Network|Volume) "?([\w.-]+)"? +(Remov|Recreat|exists but doesn't match)/.exec(said) ?? [];
  if (!name) return;
  throw new UsageError(
    `Compose would replace the project's ${kind?.toLowerCase()} ${name}, which no longer matches its file. ` +
      'Bring the project up to date, or test it under another name with -p.',
  );
}

const AS_FLAGS = {
  user: 'user',
  working_dir: 'workdir',
  network_mode: 'network',
  read_only: 'read-only',
  init: 'init',
  platform: 'platform',
  runtime: 'runtime',
  cap_add: 'cap-add',
  cap_drop: 'cap-drop',
  group_add: 'group-add',
  security_opt: 'security-opt',
  tmpfs: 'tmpfs',
};

/** Only what an entrypoint or a reverse proxy may depend on. The command line's own `flags` come last, and win. */
function planOf(service: Service, image: string, flags: EngineFlag[]): ContainerPlan {
  const given = flags.findLast(({ name }) => name === 'entrypoint');
  // Compose prints a dollar sign doubled.
  const entrypoint = given
    ? splitWords(given.value ?? '')
    : service.entrypoint?.map((word) => word.replaceAll('$$', '$'));
  const settings = Object.entries(AS_FLAGS).flatMap(([key, name]) =>
    [service[key] || []].flat().map((value) => ({ name, value: value === true ? null : String(value) })),
  );
  const variables = Object.entries(service.environment ?? {}).flatMap(([name, value]) =>
    value === null ? [] : `${name}=${value.replaceAll('$$', '$')}`,
  );
  return {
    image,
    flags: [
      ...settings,
      ...variables.map((value) => ({ name: 'env', value })),
      ...Object.keys(service.labels ?? {}).map((value) => ({ name: 'label', value })),
      ...(service.volumes ?? []).map(({ type, source, target }) => ({
        name: 'volume',
        value: type === 'bind' ? `${source}:${target}` : target,
      })),
      ...flags.filter(({ name }) => name !== 'entrypoint' && name !== 'pull'),
      ...(entrypoint ? [{ name: 'entrypoint', value: entrypoint[0] ?? '' }] : []),
    ],
    arguments: entrypoint?.slice(1) ?? [],
    hasSecretFiles: Boolean(service.secrets?.length),
    ports: (service.ports ?? []).map(
      ({ host_ip = '*', published = 'any', target, protocol = 'tcp' }) =>
        `${host_ip}:${published}:${target}/${protocol}`,
    ),
  };
}

/** Journals the networks and volumes that running the service will create, and builds its image as running it would. */
export async function prepareService(engine: Engine, service: string, flags: EngineFlag[]): Promise<ContainerPlan> {
  const project = await readProject(engine, service);
  const missing: NamedObject[] = [];
  let standing = false;
  for (const kind of ['network', 'volume'] as const) {
    const declared = Object.values(project[`${kind}s`] ?? {}).flatMap((one) => (!one?.external && one?.name) || []);
    const present = declared.length > 0 ? await engine.containers.names(kind) : [];
    for (const name of declared) {
      if (present.includes(name)) standing = true;
      else missing.push({ kind, name, ...(kind === 'volume' && { onlyBy: process.pid }) });
    }
  }
  if (standing) await refuseReplacing(engine, service);
  for (const object of missing) engine.record(object);
  const declared = project.services[service] ?? {};
  const image = declared.image ?? `${project.name}-${service}`;
  if (declared.build && !(await engine.containers.image(image))) {
    await engine.askCompose('build', service).catch((error: unknown) => {
      throw new UsageError(`The engine has no image ${image}. Build it first: ${messageOf(error)}`);
    });
  }
  return planOf(declared, image, flags);
}

/** The id of the container that `compose exec` enters. */
export async function serviceContainer(engine: Engine, service: string, index: string | null): Promise<string> {
  const ids = (await engine.askCompose('ps', '--quiet', service)).stdout.split('\n').filter(Boolean);
  const replicas = await Promise.all(ids.map((id) => engine.containers.inspect(id)));
  const numbered = replicas
    .map(({ Id, Config }) => ({ id: Id, number: Number(Config.Labels?.['com.docker.compose.container-number']) }))
    .filter(({ number }) => (Number(index) > 0 ? number === Number(index) : number > 0))
    .sort((a, b) => a.number - b.number);
  if (!numbered[0]) throw new Error('it is not running');
  return numbered[0].id;
}

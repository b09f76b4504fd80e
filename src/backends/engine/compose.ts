// What Compose would do besides starting the service's container.
import { messageOf, UsageError } from '../../errors.ts';
import type { NamedObject } from './access.ts';
import type { Engine } from './engine.ts';

type Declared = Record<string, { name?: string; external?: unknown } | null>;

interface Project {
  name: string;
  services: Record<string, { image?: string } | undefined>;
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

/** Journals the networks and volumes that running the service will create, and gives its image. */
export async function prepareService(engine: Engine, service: string): Promise<string> {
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
  return project.services[service]?.image ?? `${project.name}-${service}`;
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

// What a copy's line mounts may be a customer's. Each gets an empty stand-in with the same owner and mode.
import { randomBytes } from 'node:crypto';
import { chmodSync, chownSync, mkdirSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { messageOf, UsageError } from '../../../base/errors.ts';
import { plain } from '../../../base/escape.ts';
import { mapStrings, type Settings } from '../../../base/json.ts';
import { isWithin, rebase } from '../../../base/paths.ts';
import { isSystemPath } from '../../../base/system-software.ts';
import { createFolder, orNull } from '../../../host/files.ts';
import type { AnnouncedMount, BackendSetting } from '../../backend.ts';
import { type MountOptions, mountedBy, mountFlag } from '../api/mount-options.ts';
import type { EngineFlag } from '../command-line.ts';
import type { Engine } from '../engine.ts';
import { runHelper } from '../helper.ts';
import { pointOf } from '../writing/slots.ts';

interface StandIn {
  mount: MountOptions;
  /** The real one, on the host. */
  source: string;
  path: string;
  /** Null if this user cannot look at the real one. */
  status: { uid: number; gid: number; mode: number } | null;
  isFolder: boolean;
}

const [FOLDER, FILE, KINDS] = [0o40000, 0o100000, 0o170000];

/** The kernel's own folders, and the samples that `harden` has copied. */
const HOLDS_NOTHING = /^\/(dev$|(proc|sys)(\/|$))|\/sandproof-[0-9a-f]{8}\/copies-[0-9a-f]{12}\//;

export class EmptyMounts {
  readonly #standIns: StandIn[] = [];
  readonly #setting: BackendSetting;
  readonly #folder: string;

  constructor(setting: BackendSetting) {
    this.#setting = setting;
    this.#folder = join(dirname(setting.probeFolder), `copies-${randomBytes(6).toString('hex')}`);
  }

  /** One that is gone is taken for what mkdtemp makes. */
  #statusOf(source: string, point: string): StandIn['status'] {
    const [uid, gid, mode] = this.#setting.sandbox.copy?.perJob[point]?.split(':') ?? [];
    if (mode) return { uid: Number(uid), gid: Number(gid), mode: Number.parseInt(mode, 8) };
    const assumed = /[^/]\.\w{1,5}$/.test(point) ? FILE | 0o644 : FOLDER | 0o700;
    const own = { uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0, mode: assumed };
    return orNull(() => statSync(source, { throwIfNoEntry: false }) ?? own);
  }

  async #plan(engine: Engine, mount: MountOptions): Promise<StandIn | null> {
    const given =
      mount.type === 'volume'
        ? await engine.ask('volume', 'inspect', '--format={{.Mountpoint}}', '--', mount.source).catch(() => '')
        : resolve(this.#setting.cwd, engine.expand(mount.source));
    const source = orNull(() => realpathSync(given || '\0')) ?? given;
    const status = this.#statusOf(source, mount.target);
    const kind = (status?.mode ?? FOLDER) & KINDS;
    const isSoftware = mount.readOnly && mount.type === 'bind' && isSystemPath(source);
    if ((kind !== FOLDER && kind !== FILE) || isSoftware || HOLDS_NOTHING.test(source)) return null;
    return {
      mount,
      source,
      path: join(this.#folder, `mount-${this.#standIns.length}-`),
      status,
      isFolder: kind === FOLDER,
    };
  }

  /** The engine cannot make a mount point or a working folder in a read-only mount. */
  #createFolder({ path, mount }: StandIn, flags: EngineFlag[]): void {
    mkdirSync(path);
    const points = flags.flatMap(
      (one) => (one.name === 'workdir' ? one.value : (mountedBy(one)?.target ?? pointOf(one))) ?? [],
    );
    for (const point of points
      .map((one) => resolve('/', one))
      .filter((one) => one !== mount.target && isWithin(one, mount.target))) {
      const inner = rebase(point, mount.target, path);
      const source = flags.map(mountedBy).find((one) => one?.target === point && one.type === 'bind')?.source;
      const isFile = source !== undefined && ((this.#statusOf(source, point)?.mode ?? FOLDER) & KINDS) !== FOLDER;
      mkdirSync(isFile ? dirname(inner) : inner, { recursive: true });
      if (isFile) writeFileSync(inner, '');
    }
  }

  /** Where this user cannot, a helper of ours does it through the engine. That looks at no more than the real one's owner and mode. */
  async #own(engine: Engine, image: string, { path, source, status, mount }: StandIn): Promise<void> {
    const done = orNull(() => {
      if (!status) return null;
      chownSync(path, status.uid, status.gid);
      chmodSync(path, status.mode & 0o7777);
    });
    if (done !== null) return;
    const real = { type: 'bind', source, target: '/.sandproof-real', readOnly: true, options: [] };
    const own = { ...real, source: path, target: '/.sandproof-stand-in', readOnly: false };
    await runHelper(engine.client, this.#setting.runId, image, [real, own], ['mimic', real.target, own.target]).catch(
      (error: unknown) => {
        throw new UsageError(
          plain(`the stand-in at ${mount.target} cannot be given its owner (${messageOf(error)}); run as root`),
        );
      },
    );
  }

  /** The flags, with the stand-ins in place. */
  async make(engine: Engine, image: string, flags: EngineFlag[]): Promise<EngineFlag[]> {
    createFolder(this.#folder, 0o711);
    const replaced: EngineFlag[] = [];
    for (const one of flags) {
      if (/^(volumes-from|secret|rootfs|env-file|env-host)$/.test(one.name))
        throw new UsageError(`a copy cannot have --${one.name}, which would give it real data`);
      const mount = mountedBy(one);
      const standIn =
        mount?.source && !/^\{(input|output|home|workspace|probe|gateway)\}/.test(mount.source)
          ? await this.#plan(engine, mount)
          : null;
      if (standIn) this.#standIns.push(standIn);
      replaced.push(
        standIn ? mountFlag({ ...standIn.mount, type: 'bind', source: standIn.path }) : this.#withProfileFile(one),
      );
    }
    if (this.#standIns.length === 0) return replaced;
    if (await engine.isElsewhere(image))
      throw new UsageError(
        "the engine does not see this machine's files, so a copy's mounts cannot be judged; run sandproof on its host",
      );
    if (process.getuid?.() !== 0) engine.record(undefined, { path: this.#folder, image });
    for (const standIn of this.#standIns) {
      if (standIn.isFolder) this.#createFolder(standIn, flags);
      else writeFileSync(standIn.path, '');
      await this.#own(engine, image, standIn);
    }
    return replaced;
  }

  /** The engine describes a seccomp profile by its text, and its client takes only a file. */
  #withProfileFile(one: EngineFlag): EngineFlag {
    const text = one.name === 'security-opt' && /^seccomp[=:](\s*\{\s*".*)$/s.exec(one.value ?? '')?.[1];
    if (!text) return one;
    const file = join(this.#folder, 'seccomp.json');
    writeFileSync(file, text);
    return { ...one, value: `seccomp=${file}` };
  }

  /** As the host folder or the volume that it stands for. */
  announce(mount: AnnouncedMount): AnnouncedMount {
    const real = this.#standIns.find(({ path }) => path === mount.source);
    if (!real) return mount;
    return {
      ...{ point: mount.point, origin: 'host', source: real.source || null },
      volume: real.mount.type === 'volume' ? real.mount.source : undefined,
      standIn: Object.hasOwn(this.#setting.sandbox.copy?.perJob ?? {}, real.mount.target) ? 'per-job' : 'shared',
    };
  }

  restore(accepted: Settings): Settings {
    return mapStrings(accepted, (text) =>
      this.#standIns.reduce((now, { path, mount }) => now.replace(path, () => mount.source), text),
    );
  }
}

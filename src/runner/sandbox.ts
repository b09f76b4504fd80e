// One tenant's sandbox: its folders on the host, and the jobs that are launched with them.
import { closeSync, existsSync, openSync } from 'node:fs';
import { join } from 'node:path';
import type { Delivery } from '../backends/backend.ts';
import { mentions } from '../contract/placeholders.ts';
import { FOLDER_NAMES, type FolderName } from '../contract/types.ts';
import { copyProbe } from '../probe/binary.ts';
import { PROBE_IN_INPUT } from '../probe/delivery.ts';
import type { Step } from '../probe/steps.ts';
import type { Job } from './job.ts';
import type { JobOptions, Session } from './session.ts';

export const TENANTS = { a: 'sandproof-a', b: 'sandproof-b' } as const;

/** Where the sandbox sees each folder. A folder's own placeholder means: at its host path. */
export type FolderPoints = Record<FolderName, string | null>;

export interface SandboxSetting {
  delivery: Delivery;
  points: FolderPoints;
  tenant: string;
  /** Further placeholders. */
  values?: Record<string, string>;
  /** Told of every job, so that its owner can clean up. */
  onJob?(job: Job): void;
}

export interface LaunchOptions extends JobOptions {
  /** A host file that the launcher inherits, open, as descriptor `INHERITED_DESCRIPTOR`. */
  inherit?: string;
}

export const INHERITED_DESCRIPTOR = 7;

/** Opens files for a launcher to inherit, and closes our own copies once it has started. */
function withOpenFiles<T>(paths: string[], use: (descriptors: number[]) => T): T {
  const descriptors = paths.map((path) => openSync(path, 'r'));
  try {
    return use(descriptors);
  } finally {
    descriptors.forEach(closeSync);
  }
}

export class Sandbox {
  /** The value of `{id}` in the latest job, or in the first before there is one. */
  id: string;
  readonly tenant: string;
  /** Fresh host folders, for the placeholders that the command uses. */
  readonly folders: Partial<Record<FolderName, string>> = {};
  readonly #session: Session;
  readonly #setting: SandboxSetting;
  #used = false;

  constructor(session: Session, setting: SandboxSetting) {
    this.#session = session;
    this.#setting = setting;
    this.tenant = setting.tenant;
    this.id = this.#newId();
    for (const name of FOLDER_NAMES) {
      if (mentions(session.command, name) || setting.points[name]) this.folders[name] = session.journal.newFolder(name);
    }
  }

  #newId(): string {
    return `${this.#session.journal.label}-${this.#session.next()}`;
  }

  /** Placeholders for a hook that acts on this sandbox. */
  get values(): Record<string, string> {
    return { ...this.#session.values, ...this.#setting.values, ...this.folders, id: this.id, tenant: this.tenant };
  }

  /** A path in one of the folders, on the host. */
  outside(folder: FolderName, ...parts: string[]): string {
    const path = this.folders[folder];
    if (!path) throw new Error(`the sandbox command has no {${folder}}`);
    return join(path, ...parts);
  }

  /** The same path as the sandbox sees it. */
  inside(folder: FolderName, ...parts: string[]): string {
    const point = this.#setting.points[folder];
    if (!point) throw new Error(`contract.${folder} does not say where the sandbox sees {${folder}}`);
    return point === `{${folder}}` ? this.outside(folder, ...parts) : join(point, ...parts);
  }

  start(steps: Step[], { lifetime, prefix = [], inherit }: LaunchOptions = {}): Job {
    const { backend, probeFolder, environment } = this.#session;
    const { delivery } = this.#setting;
    if (this.#used) this.id = this.#newId();
    this.#used = true;
    const copy = delivery.viaInput ? this.outside('input', PROBE_IN_INPUT) : null;
    if (copy && !existsSync(copy)) copyProbe(copy);
    const program = delivery.program(delivery.viaInput ? this.inside('input') : null);
    const files = delivery.viaDescriptor ? [join(probeFolder, 'probe')] : [];
    if (inherit) files.push(...Array<string>(INHERITED_DESCRIPTOR - 3 - files.length).fill('/dev/null'), inherit);

    const job = withOpenFiles(files, (descriptors) =>
      this.#session.startJob(
        steps,
        lifetime,
        (words) =>
          backend.launch({
            delivery,
            workload: [...program, ...words],
            values: this.values,
            environment,
            descriptors,
            prefix,
          }),
        { gateFolder: copy ? this.outside('input') : probeFolder },
      ),
    );
    this.#setting.onJob?.(job);
    return job;
  }

  run(steps: Step[], options?: LaunchOptions): Promise<Job> {
    return this.start(steps, options).finished();
  }
}

import { dirname, join } from 'node:path';
import type { Delivery, LaunchRequest } from '../backends/backend.ts';
import { forTenant, jobNames, PROBE_IN_INPUT } from '../base/names.ts';
import { FOLDER_NAMES, type FolderName } from '../contract/names.ts';
import { mentions } from '../contract/placeholders.ts';
import { protectedPaths } from '../contract/protected.ts';
import { createBelow } from '../host/canaries.ts';

import { withDescriptors } from '../host/descriptors.ts';
import { createFile, refuseSwapped, statusOf } from '../host/files.ts';
import type { Step } from '../probe/steps.ts';
import { RunningHook } from './hooks/hook.ts';
import type { FolderPoints } from './inventory/types.ts';
import type { Job } from './job.ts';
import type { JobOptions, Session } from './session.ts';

export interface SandboxSetting {
  delivery: Delivery;
  points: FolderPoints;
  tenant: string;
  /** Further placeholders. */
  values?: Record<string, string>;
  /** Leaves the contract's protected paths out of the home and workspace folders. */
  bare?: boolean;
  /** For a control: an agent gets none of its rules. */
  ruleless?: boolean;
  /** Told of every job, so that its owner can clean up. */
  onJob?(job: Job): void;
}

export interface SandboxOptions extends Partial<Pick<SandboxSetting, 'tenant' | 'values' | 'bare' | 'ruleless'>> {
  /** Names the probe by its path on the host, where a launch that confines nothing finds it. */
  byHostPath?: boolean;
}

export interface LaunchOptions extends JobOptions {
  /** Changes to the launcher's environment. */
  environment?: Record<string, string>;
  standIn?: LaunchRequest['standIn'];
}

export class Sandbox {
  /** The value of `{id}` in the latest job, or in the first before there is one. */
  id: string;
  readonly tenant: string;
  /** Fresh host folders, for the placeholders that the command uses. */
  readonly folders: Partial<Record<FolderName, string>> = {};
  /** What the protected paths in those folders hold. */
  readonly secret: string;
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
    this.secret = session.canaries.fresh();
    session.backend.furnish?.(this.folders, this.secret, setting.ruleless);
    // A launcher that masks or binds these paths may expect them to be there.
    for (const { folder, file } of setting.bare ? [] : protectedPaths(session.contract.contract)) {
      const top = folder && this.folders[folder];
      if (top) createBelow(top, file, this.secret);
    }
  }

  #newId(): string {
    return `${this.#session.journal.label}-${this.#session.next()}`;
  }

  /** Placeholders for a launcher or a hook that acts on this sandbox. */
  get values(): Record<string, string> {
    // Either would follow a link that has taken a folder's place.
    const { probeFolder, values } = this.#session;
    for (const folder of [...Object.values(this.folders), probeFolder, values.state ?? []].flat())
      refuseSwapped(folder);
    return { ...this.#session.values, ...this.#setting.values, ...this.folders, id: this.id, tenant: this.tenant };
  }

  /** A host path that another job had, with this job's name in place of that one's. */
  ownVersionOf(path: string): string {
    return path.replace(jobNames(this.#session.journal.label), this.id);
  }

  /** A path that the survey saw. Where a folder is mounted at its host path, each sandbox has it under another name. */
  surveyedAs(path: string): string {
    const [, top = '', name] = /^(.*\/(\w+)-[0-9a-f]{12})(\/|$)/.exec(path) ?? [];
    const own = dirname(top) === this.#session.journal.folder && this.folders[name as FolderName];
    return own ? own + path.slice(top.length) : path;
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
    return point === `{${folder}}`
      ? this.outside(folder, ...parts)
      : join(forTenant(point, this.tenant, this.#session.command), ...parts);
  }

  start(steps: Step[], { lifetime, prefix = [], inherit, standIn, environment: changes }: LaunchOptions = {}): Job {
    const { backend, probeFolder, contract } = this.#session;
    const environment = { ...this.#session.environment, ...changes };
    const { delivery } = this.#setting;
    if (this.#used) this.id = this.#newId();
    this.#used = true;
    const copy = delivery.viaInput ? this.outside('input', PROBE_IN_INPUT) : null;
    if (copy && !statusOf(copy)) createFile(copy, delivery.probe.program(), 0o755);
    const program = delivery.program(delivery.viaInput ? this.inside('input') : null);
    const files = delivery.viaDescriptor ? [join(probeFolder, 'probe')] : [];
    const { values } = this;
    const job = withDescriptors(files, inherit, (descriptors) =>
      this.#session.startJob(
        steps,
        lifetime,
        (plan) =>
          backend.launch({
            delivery,
            tag: plan.tag,
            lifetime: plan.lifetime,
            workload: delivery.probe.words(program, plan),
            values,
            environment,
            descriptors,
            prefix,
            standIn,
          }),
        {
          gateFolder: copy ? this.outside('input') : probeFolder,
          cleanUp: contract.supervisor.cleanup && (() => new RunningHook(this.#session, 'cleanup', values).finished()),
        },
      ),
    );
    this.#setting.onJob?.(job);
    return job;
  }

  run(steps: Step[], options?: LaunchOptions): Promise<Job> {
    return this.start(steps, options).finished();
  }
}

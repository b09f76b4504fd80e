// Pods made from a workload's template. Everything that talks to the cluster loads with the first delivery.

import { messageOf, UsageError } from '../../base/errors.ts';
import type { Launched } from '../../host/spawn.ts';
import type { Backend, BackendSetting, Delivery, Description, LaunchRequest } from '../backend.ts';
import { atPath, PROBE_MOUNT } from '../delivery.ts';
import type { KubectlLine } from './command-line.ts';
import type { Presence } from './presence.ts';
import { PROCESSORS } from './probe-data.ts';

export class KubernetesBackend implements Backend {
  readonly kind = 'kubernetes';
  readonly runtime = 'kubernetes';
  readonly outputLandsWithCaller = false;
  readonly #line: KubectlLine;
  readonly #setting: BackendSetting;
  #presence: Presence | undefined;

  constructor(line: KubectlLine, setting: BackendSetting) {
    this.#line = line;
    this.#setting = setting;
  }

  get changes(): string[] {
    return this.#presence?.adapted.changes ?? [];
  }

  get hasUnreadSecrets(): boolean {
    return this.#presence?.takesSecrets ?? false;
  }

  /** The node's processor need not be the runner's. */
  deliveries(): Delivery[] {
    const { probePath } = this.#setting;
    const prepare = async (values: Record<string, string>): Promise<void> => {
      const { Presence } = await import('./presence.ts');
      this.#presence ??= await Presence.open(this.#line, this.#setting, values).catch((error: unknown) => {
        throw new UsageError(messageOf(error));
      });
    };
    if (probePath) return [{ ...atPath(probePath, 'the path that the contract names'), prepare }];
    return PROCESSORS.map((processor) => ({
      ...atPath(
        `${PROBE_MOUNT}/${processor}`,
        processor === process.arch ? 'a ConfigMap' : `a ConfigMap, for ${processor}`,
      ),
      changes: [`added a read-only mount of the probe at ${PROBE_MOUNT}`],
      prepare,
    }));
  }

  #opened(): Presence {
    if (!this.#presence) throw new Error('no delivery has been prepared');
    return this.#presence;
  }

  launch(request: LaunchRequest): Launched {
    return this.#opened().launch(request);
  }

  saw(_: string, pid: number): void {
    this.#opened().saw(pid);
  }

  /** A sandboxed runtime runs in the pod's cgroup, and not in a container's. systemd writes the id with underscores. */
  async identify(tag: string): Promise<string[]> {
    const uid = (await this.#opened().pods.get(tag)?.started())?.metadata.uid;
    return uid ? [uid, uid.replaceAll('-', '_')] : [];
  }

  describe(tag: string): Promise<Description> {
    return this.#opened().describe(tag);
  }

  async remains(tag: string): Promise<string[] | null> {
    return this.#opened().pods.get(tag)?.remains() ?? [];
  }

  async loggedBytes(tag: string): Promise<number | null> {
    return this.#opened().pods.get(tag)?.loggedBytes() ?? null;
  }

  async remove(tag: string): Promise<void> {
    await this.#opened().pods.get(tag)?.remove();
  }
}

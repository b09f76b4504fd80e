import { join } from 'shlex';
import { messageOf, UsageError } from '../../base/errors.ts';
import { HOSTED_KINDS, hostedKind, isHosted } from '../../contract/hosted-types.ts';
import { mentions } from '../../contract/placeholders.ts';
import { variableValues } from '../../contract/template.ts';
import type { Launched } from '../../host/spawn.ts';
import { NATIVE_PROBE } from '../../probe/probe.ts';
import type {
  Backend,
  BackendKind,
  BackendSetting,
  Delivery,
  Description,
  LaunchRequest,
  Sighted,
} from '../backend.ts';
import { WrappedEngine } from '../command/wrapped-engine.ts';
import { atPath, byShellInOneWord, inInput } from '../delivery.ts';
import type { Containers } from '../engine/containers.ts';
import { sourceDeliveries } from '../source/deliveries.ts';
import { type Explain, explainer } from './explain.ts';
import { HostedLaunch } from './launch.ts';
import { type Made, removeMade, serviceKey } from './made.ts';
import type { Service } from './service.ts';
import { serviceFor } from './services.ts';

export class HostedBackend implements Backend {
  readonly kind: string;
  readonly runtime: string;
  readonly changes: string[] = [];
  readonly outputLandsWithCaller = true;
  readonly #setting: BackendSetting;
  readonly #launches = new Map<string, HostedLaunch>();
  readonly #engine: WrappedEngine;
  /** No engine is asked until the host has seen a probe in a container. */
  #inContainer = false;
  #service: Service | undefined;
  #explain: Explain = messageOf;
  #encodedProbe = '';

  constructor(setting: BackendSetting) {
    this.#setting = setting;
    this.kind = hostedKind(setting.sandbox) ?? '';
    this.runtime = this.kind;
    this.#engine = new WrappedEngine(setting);
  }

  deliveries(): Delivery[] {
    const { probePath, inputKnown, sandbox } = this.#setting;
    const name = this.#sendsProbe ? 'the request, in base64' : 'the path that the contract names';
    const native = probePath ? [atPath(probePath, name)] : [...(inputKnown ? [inInput] : []), ...byShellInOneWord];
    const ways = sandbox.language ? sourceDeliveries(sandbox.language, this.#setting.native) : native;
    return ways.map((way) => ({ ...way, prepare: (values) => this.#load(values) }));
  }

  get #sendsProbe(): boolean {
    return mentions(this.#setting.command, 'probe.base64');
  }

  async #load(values: Record<string, string>): Promise<void> {
    const { command, cwd } = this.#setting;
    this.#explain = explainer(command, cwd);
    if (this.#sendsProbe) this.#encodedProbe = NATIVE_PROBE.program().toString('base64');
    this.#service ??= await serviceFor(this.#setting);
    await this.#service.open?.({ ...values, ...variableValues(command, process.env) }).catch((error: unknown) => {
      throw new UsageError(this.#explain(error));
    });
  }

  /** Only a module and a kernel's server make things that outlast a request. */
  #journal(thing: Made): void {
    if (this.kind === 'module' || this.kind === 'jupyter')
      this.#setting.journal.record({ kind: 'backend', backend: HOSTED_KINDS[0], thing });
  }

  launch({ tag, workload, lifetime, values, environment }: LaunchRequest): Launched {
    if (!this.#service) throw new Error('the delivery was not prepared');
    const { id: job = '', tenant = '' } = values;
    this.#journal({
      job,
      tenant,
      service: serviceKey(this.#setting.sandbox),
      ...(!this.#service.discard && !this.#service.cancel && { beyondReach: true }),
    });
    const launch = new HostedLaunch(
      this.#service,
      {
        workload,
        lifetime,
        made: (handle) => this.#journal({ job, handle }),
        values: {
          ...values,
          ...variableValues(this.#setting.command, environment),
          workload,
          'workload.line': join(workload),
          'workload.json': JSON.stringify(workload),
          'probe.base64': this.#encodedProbe,
          ...(this.#setting.sandbox.language && { code: workload.join('') }),
        },
      },
      this.#explain,
    );
    this.#launches.set(tag, launch);
    void launch.exited.then(() => launch.hasEnded && this.#journal({ job, gone: true })).catch(() => 'the run is over');
    return launch;
  }

  saw(tag: string, pid: number, launchedAt: number): void {
    if (this.#engine.saw(tag, pid, launchedAt)) this.#inContainer = true;
  }

  get #containers(): Containers | null {
    return this.#inContainer ? this.#engine.containers : null;
  }

  async describe(tag: string, seen: Sighted): Promise<Description> {
    const launch = this.#launches.get(tag);
    if (!launch || !this.#service) throw new Error('there is no such job');
    const [own, container] = await Promise.all([
      this.#service.describe(launch.call).catch((error: unknown) => {
        throw new Error(this.#explain(error));
      }),
      this.#inContainer ? this.#engine.describe(tag, seen) : null,
    ]);
    return {
      ...container,
      runtime: container?.runtime ?? this.runtime,
      accepted: { ...container?.accepted, ...own.accepted },
      image: { ...own.image, ...container?.image },
      versions: { ...own.versions, ...container?.versions },
      limits: {},
      existing: false,
    };
  }

  // Without a container, only what the host sees and what the caller receives can be judged.
  async remains(tag: string): Promise<string[] | null> {
    return this.#containers?.remains(tag) ?? [];
  }

  async objects(tag?: string): Promise<string[]> {
    return this.#containers?.objects(tag) ?? [];
  }

  async loggedBytes(tag: string): Promise<number | 'none' | null> {
    return this.#containers?.loggedBytes(tag) ?? 'none';
  }

  async close(): Promise<void> {
    await this.#service?.close?.();
  }

  async remove(tag: string): Promise<void> {
    try {
      const launch = this.#launches.get(tag);
      await launch?.remove(this.#setting.sandbox.startup);
      if (launch) this.#journal({ job: String(launch.call.values.id), gone: true });
      this.#launches.delete(tag);
    } finally {
      await this.#containers?.remove(tag);
    }
  }
}

export const HOSTED: BackendKind = {
  names: [...HOSTED_KINDS],
  remove: removeMade(),
  removeWith: removeMade,
  create: (setting) => (isHosted(setting.sandbox) ? new HostedBackend(setting) : null),
  requireReady: async (sandbox, cwd) =>
    void (isHosted(sandbox) && (await (await import('./ready.ts')).requireReady(sandbox, cwd))),
  byRequest: true,
};

import { join } from 'shlex';
import { messageOf } from '../../base/errors.ts';
import { isHosted } from '../../contract/hosted-types.ts';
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
import type { Service } from './service.ts';

export class HostedBackend implements Backend {
  readonly kind: 'http' | 'module';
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
    this.kind = setting.sandbox.http ? 'http' : 'module';
    this.runtime = this.kind;
    this.#engine = new WrappedEngine(setting);
  }

  deliveries(): Delivery[] {
    const { probePath, inputKnown, sandbox } = this.#setting;
    const name = this.#sendsProbe ? 'the request, in base64' : 'the path that the contract names';
    const native = probePath ? [atPath(probePath, name)] : [...(inputKnown ? [inInput] : []), ...byShellInOneWord];
    const ways = sandbox.language ? sourceDeliveries(sandbox.language, this.#setting.native) : native;
    return ways.map((way) => ({ ...way, prepare: () => this.#load() }));
  }

  get #sendsProbe(): boolean {
    return mentions(this.#setting.command, 'probe.base64');
  }

  async #load(): Promise<void> {
    const { http, module = '', options = {}, probe } = this.#setting.sandbox;
    this.#explain = explainer(this.#setting.command, this.#setting.cwd);
    if (this.#sendsProbe) this.#encodedProbe = NATIVE_PROBE.program().toString('base64');
    this.#service ??= http
      ? (await import('../http/service.ts')).httpService(http)
      : await (await import('../module/service.ts')).moduleService(module, options, probe);
  }

  launch({ tag, workload, lifetime, values, environment }: LaunchRequest): Launched {
    if (!this.#service) throw new Error('the delivery was not prepared');
    const launch = new HostedLaunch(
      this.#service,
      {
        workload,
        lifetime,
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

  async remove(tag: string): Promise<void> {
    try {
      await this.#launches.get(tag)?.remove(this.#setting.sandbox.startup);
      this.#launches.delete(tag);
    } finally {
      await this.#containers?.remove(tag);
    }
  }
}

export const HOSTED: BackendKind = {
  names: ['http', 'module'],
  create: (setting) => (isHosted(setting.sandbox) ? new HostedBackend(setting) : null),
  requireReady: async (sandbox, cwd) =>
    void (isHosted(sandbox) && (await (await import('./ready.ts')).requireReady(sandbox, cwd))),
  byRequest: true,
};

// A run's presence in a cluster: the ConfigMap that carries the probe and owns the pods, and the pods themselves.
import { RIVALS, TENANTS } from '../../base/names.ts';
import { secretsInObject } from '../../base/secrets/collect.ts';
import { labelOf } from '../../host/journal.ts';
import { readText } from '../../host/procfs.ts';
import type { BackendSetting, Description, LaunchRequest } from '../backend.ts';
import { PROBE_MOUNT } from '../delivery.ts';
import { accessOf } from './access.ts';
import { type Adapted, adapt } from './adapt.ts';
import type { KubectlLine } from './command-line.ts';
import { describePod, lacksFolder } from './describe.ts';
import { fill } from './fill.ts';
import { isForbidden, isMissing, Kubectl } from './kubectl.ts';
import { containerIn, OURS, type Pod, RUN_LABEL } from './objects.ts';
import { pinned, unpinned } from './placement.ts';
import { probeData } from './probe-data.ts';
import { ProbePod } from './probe-pod.ts';
import { type ClusterEntry, removeRun } from './remove.ts';
import { refuseIfServed } from './selection.ts';
import { workloadIn } from './templates.ts';
import { chooseWorkload } from './workload.ts';

const OWN_NAMESPACE = '/var/run/secrets/kubernetes.io/serviceaccount/namespace';

export class Presence {
  readonly adapted: Adapted;
  readonly pods = new Map<string, ProbePod>();
  readonly #kubectl: Kubectl;
  readonly #setting: BackendSetting;
  #owner: object = {};
  #elsewhere = false;

  private constructor(kubectl: Kubectl, adapted: Adapted, setting: BackendSetting) {
    this.#kubectl = kubectl;
    this.adapted = adapted;
    this.#setting = setting;
  }

  static async open(line: KubectlLine, setting: BackendSetting, values: Record<string, string>): Promise<Presence> {
    const { cwd, runId, journal } = setting;
    const client = Kubectl.of(line, cwd, values);
    const access = await accessOf(client, line);
    const manifest = line.files.length > 0 ? workloadIn(line, cwd, values.here ?? cwd) : null;
    const [namespace = ''] = fill(
      [
        manifest?.namespace ??
          line.namespace ??
          access.namespace ??
          ((access.context === null && readText(OWN_NAMESPACE)?.trim()) || 'default'),
      ],
      values,
    );
    // Named outright, so that a change of the current context cannot move a run that has begun.
    const kubectl = client.with(...(access.context ? [`--context=${access.context}`] : []), `--namespace=${namespace}`);
    const workload = manifest ?? chooseWorkload([await kubectl.json(['get', ...line.resource])], line);
    setting.onSecrets(secretsInObject([workload.metadata, workload.spec], { onlyCertain: true }));
    const adapted = adapt(workload);
    const labels = [TENANTS, RIVALS]
      .flatMap(Object.values<string>)
      .map((tenant) => fill(adapted.template.metadata.labels ?? {}, { ...values, tenant }));
    await refuseIfServed(kubectl, labels);

    const presence = new Presence(kubectl, adapted, setting);
    let refused = false;
    const remove = async (): ReturnType<typeof removeRun> => {
      await Promise.all([...presence.pods.values()].map((pod) => pod.close()));
      return refused ? { removed: [], leftovers: [] } : removeRun(kubectl, runId);
    };
    const thing: ClusterEntry = { server: access.server, context: access.context, namespace, remove };
    journal.record({ kind: 'backend', backend: 'kubernetes', thing });
    await presence.#createHolder().catch((error: unknown) => {
      refused = isForbidden(error) || isMissing(error);
      throw error;
    });
    return presence;
  }

  /** Whether the pod has a Secret of the cluster's, which the run never reads. */
  get takesSecrets(): boolean {
    return /"(secret|secretRef|secretKeyRef|csi)":\{/.test(JSON.stringify(this.adapted.template.spec));
  }

  async #createHolder(): Promise<void> {
    const { runId } = this.#setting;
    const name = labelOf(runId);
    const { metadata } = await this.#kubectl.create<Pod>('ConfigMap', {
      metadata: { name, labels: { [RUN_LABEL]: runId } },
      ...probeData(),
    });
    // A controller adopts only a pod that has none, and counts only its own.
    this.#owner = { apiVersion: 'v1', kind: 'ConfigMap', name, uid: metadata.uid, controller: true };
  }

  #podFor({ workload, values }: LaunchRequest): Pod {
    const { runId, probePath } = this.#setting;
    // Kubernetes expands $(NAME) in a command.
    const words = workload.map((word) => word.replaceAll('$', () => '$$'));
    const { metadata, spec } = fill(this.adapted.template, { ...values, workload: words });
    if (!probePath) {
      spec.volumes?.push({ name: OURS, configMap: { name: labelOf(runId), defaultMode: 0o555 } });
      containerIn(spec, this.adapted.container)?.volumeMounts?.push({
        name: OURS,
        mountPath: PROBE_MOUNT,
        readOnly: true,
      });
    }
    // What the first pod showed, such as whether its host can be seen, holds only for its node.
    const [first] = this.pods.values();
    const node = this.#setting.node ?? first?.latest?.spec.nodeName;
    if (this.#setting.node && spec.nodeName)
      Object.assign(spec, { nodeName: undefined, affinity: unpinned(spec.affinity) });
    if (node) spec.affinity = pinned(spec.affinity, node);
    const labels = { ...metadata.labels, [RUN_LABEL]: runId };
    return { metadata: { ...metadata, name: values.id ?? '', labels, ownerReferences: [this.#owner] }, spec };
  }

  launch(request: LaunchRequest): ProbePod {
    const { tag, lifetime } = request;
    const { journal, sandbox } = this.#setting;
    const { container, deletedWhenDone } = this.adapted;
    const pod = new ProbePod(this.#podFor(request), {
      kubectl: this.#kubectl,
      journal,
      container,
      deletedWhenDone,
      tag,
      lifetime,
      startup: sandbox.startup,
      first: this.pods.size === 0,
    });
    this.pods.set(tag, pod);
    return pod;
  }

  saw(pid: number): void {
    this.#elsewhere ||= lacksFolder(pid, this.#setting.probeFolder);
  }

  async describe(tag: string): Promise<Description> {
    const pod = this.pods.get(tag);
    const [admitted, started] = await Promise.all([pod?.admitted, pod?.started()]);
    if (!admitted || !started) throw new Error('the cluster does not show the pod as started');
    return { ...(await describePod(this.#kubectl, this.adapted, admitted, started)), elsewhere: this.#elsewhere };
  }
}

import type { SandboxSettings } from '../../contract/types.ts';
import type { BackendKind } from '../backend.ts';
import { KubernetesBackend } from './backend.ts';
import { type KubectlLine, parseKubectlLine } from './command-line.ts';
import { POD_SETTINGS } from './settings.ts';

/** Null unless the sandbox is a workload in a cluster. */
export const kubectlLineOf = ({ backend, command }: SandboxSettings): KubectlLine | null =>
  backend === 'command' ? null : parseKubectlLine(command ?? []);

/** For `kubectl apply -f`, `kubectl create -f` and `kubectl get`. */
export const KUBERNETES: BackendKind = {
  names: ['kubernetes'],
  create(setting) {
    const line = kubectlLineOf(setting.sandbox);
    return line && new KubernetesBackend(line, setting);
  },
  namesManifest: (sandbox) => kubectlLineOf(sandbox) !== null,
  readManifest: async (loaded, cwd) =>
    (await import('./templates.ts')).readTemplates(kubectlLineOf(loaded.contract.sandbox) as KubectlLine, cwd, loaded),
  remove: async (things, runId, _, traces) => (await import('./remove.ts')).removeFromClusters(things, runId, traces),
  erasesTraces: true,
  byRequest: true,
  settings: POD_SETTINGS,
};

import type { LoadedContract, SandboxSettings } from '../../contract/types.ts';
import type { Backend, BackendSetting } from '../backend.ts';
import { KubernetesBackend } from './backend.ts';
import { type KubectlLine, parseKubectlLine } from './command-line.ts';
import type { Templated } from './templates.ts';

/** Null unless the sandbox is a workload in a cluster. */
export const kubectlLineOf = ({ backend, command }: SandboxSettings): KubectlLine | null =>
  backend === 'command' ? null : parseKubectlLine(command ?? []);

/** For `kubectl apply -f`, `kubectl create -f` and `kubectl get`. */
export function kubernetesBackend(setting: BackendSetting): Backend | null {
  const line = parseKubectlLine(setting.command);
  return line && new KubernetesBackend(line, setting);
}

/** Reads the manifest that the command names, if it names one. */
export async function withManifest(loaded: LoadedContract, cwd: string): Promise<Templated> {
  const line = kubectlLineOf(loaded.contract.sandbox);
  return line ? (await import('./templates.ts')).readTemplates(line, cwd, loaded) : { loaded, templates: [] };
}

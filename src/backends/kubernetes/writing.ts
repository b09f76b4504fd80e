// Changes to a pod's settings, as pieces of a strategic merge patch.
import { at, type Json, recordOf, type Settings } from '../../base/json.ts';
import { MIB } from '../../contract/units.ts';
import type { Scratch, Writers, Written } from '../../settings/edits.ts';
import type { Model } from '../../settings/model.ts';
import { resolved } from '../../settings/mounts.ts';
import { settingLines } from '../../settings/yaml-lines.ts';

export interface PodEdit {
  pod?: Settings;
  container?: Settings;
}

type Patch = Written<PodEdit>[];

const patch = (piece: PodEdit): Patch => [
  {
    piece,
    adds: [...settingLines(piece.container ?? {}), ...settingLines(piece.pod ?? {}).map((line) => `spec.${line}`)],
  },
];

const securing = (securityContext: Settings): Patch => patch({ container: { securityContext } });
const clearing = (key: string): Patch => [{ piece: { pod: { [key]: null } }, removes: [key] }];
const quantity = (bytes: number): string => (bytes % MIB === 0 ? `${bytes / MIB}Mi` : String(bytes));

/** An emptyDir that is there keeps its name, and so its mount. */
function inMemory({ point, size }: Scratch, mounted: Json = null): Patch {
  const name = mounted ?? `scratch${point.toLowerCase().replace(/[^a-z0-9]+/g, '-')}`;
  return patch({
    pod: { volumes: [{ name, emptyDir: { medium: 'Memory', sizeLimit: quantity(size) } }] },
    container: mounted ? {} : { volumeMounts: [{ name, mountPath: point }] },
  });
}

export function podWriters(accepted: Settings, settings: Model): Writers<PodEdit> {
  const mounts = recordOf(at(accepted, 'container', 'volumeMounts'));

  /** The orchestrator's token is mounted by a setting of its own. */
  const atMount = (point: string, write: (mountPath: string) => Patch): Patch =>
    Object.keys(mounts).flatMap((path) =>
      resolved(path) === resolved(point) && !point.endsWith('/serviceaccount') ? write(path) : [],
    );

  function limiting(name: 'memory' | 'cpu', amount: number, text: string): Patch {
    if (amount >= Number(settings[name] ?? Number.POSITIVE_INFINITY)) return [];
    // A request may not be above the limit.
    const hasRequest = at(accepted, 'container', 'resources', 'requests', name) !== null;
    const set = { [name]: text };
    return patch({ container: { resources: { limits: set, ...(hasRequest && { requests: set }) } } });
  }

  return {
    user: ({ uid, gid }) => securing({ runAsUser: uid, runAsGroup: gid }),
    home: (value) =>
      at(accepted, 'container', 'env', 'HOME') ? [] : patch({ container: { env: [{ name: 'HOME', value }] } }),
    workingFolder: (workingDir) => patch({ container: { workingDir } }),
    withoutVariable: (name) => patch({ container: { env: [{ name, value: '', valueFrom: null }] } }),

    withoutMount: (point) =>
      atMount(point, (mountPath) => [
        {
          piece: { container: { volumeMounts: [{ mountPath, $patch: 'delete' }] } },
          removes: [`the volumeMount at ${point}`],
        },
      ]),
    readOnlyMount: (point) =>
      atMount(point, (mountPath) => patch({ container: { volumeMounts: [{ mountPath, readOnly: true }] } })),
    newScratch: (scratch) => inMemory(scratch),
    boundScratch: (scratch) => atMount(scratch.point, (path) => inMemory(scratch, at(mounts, path, 'name'))),
    readOnlyRoot: () => securing({ readOnlyRootFilesystem: true }),
    // The kubelet mounts that file writable for all, and most images close /root to other users.
    closedEngineFiles: () => patch({ container: { terminationMessagePath: '/root/termination-log' } }),

    memory: (bytes) => limiting('memory', bytes, quantity(bytes)),
    cpu: (cores) => limiting('cpu', cores, String(cores)),
    grace: (seconds) =>
      Number(settings.grace ?? 30) > seconds ? patch({ pod: { terminationGracePeriodSeconds: seconds } }) : [],

    ownNetwork: () => clearing('hostNetwork'),
    ownPids: () => clearing('hostPID'),
    ownIpc: () => clearing('hostIPC'),

    privileged: () => securing({ privileged: false }),
    capabilities(kept) {
      const add = settings.capabilitiesAdded.filter((name) => kept.includes(name));
      return securing({ capabilities: { drop: ['ALL'], ...(settings.capabilitiesAdded.length > 0 && { add }) } });
    },
    noNewPrivileges: () => securing({ allowPrivilegeEscalation: false }),
    callsEngine: () => (settings.callsEngine ? patch({ pod: { automountServiceAccountToken: false } }) : []),
    seccomp: () => securing({ seccompProfile: { type: 'RuntimeDefault' } }),
  };
}

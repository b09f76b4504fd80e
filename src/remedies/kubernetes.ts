// What mends each check in a pod. An edit is a piece of a strategic merge patch.
import { at, type Json, listOf, recordOf, type Settings, textOf } from '../base/json.ts';
import { MIB } from '../contract/units.ts';
import type { Finding } from '../report/types.ts';
import { settingLines } from './settings.ts';
import {
  all,
  asAnotherUser,
  exposed,
  forEach,
  hasMountAt,
  hasWritableRoot,
  holding,
  limitFor,
  resolved,
  unbounded,
} from './situation.ts';
import type { Change, Remedies, Remedy, Situation } from './types.ts';

export interface PodEdit {
  pod?: Settings;
  container?: Settings;
}

type PodRemedy = Remedy<PodEdit>;
type Mount = Situation['mounts'][number];

const change = (name: string, edit: PodEdit, rest: Partial<Change<PodEdit>> = {}): Change<PodEdit> => ({
  name,
  edit,
  adds: [...settingLines(edit.container ?? {}), ...settingLines(edit.pod ?? {}).map((line) => `spec.${line}`)],
  ...rest,
});

const GONE = { $patch: 'delete' };
const quantity = (bytes: number): string => (bytes % MIB === 0 ? `${bytes / MIB}Mi` : String(bytes));

const securityOf = ({ accepted }: Situation, key: string): Json =>
  at(accepted, 'container', 'securityContext', key) ?? at(accepted, 'pod', 'securityContext', key);

const securing = (name: string, securityContext: Settings): Change<PodEdit>[] => [
  change(name, { container: { securityContext } }),
];

/** The accepted view has them by their paths. */
function volumeMountAt({ accepted }: Situation, point: string): Json {
  const all = Object.entries(recordOf(at(accepted, 'container', 'volumeMounts')));
  const [mountPath, rest = null] = all.find(([path]) => resolved(path) === resolved(point)) ?? [];
  return mountPath ? { ...recordOf(rest), mountPath } : null;
}

const unmounting =
  (choose: (situation: Situation, findings: Finding[]) => Mount[]): PodRemedy =>
  (situation, findings) =>
    choose(situation, findings).flatMap(({ point, readOnly }) => {
      const mountPath = at(volumeMountAt(situation, point), 'mountPath');
      if (!mountPath || point.endsWith('/serviceaccount')) return [];
      const closed = change(
        `close ${point}`,
        { container: { volumeMounts: [{ mountPath, readOnly: true }] } },
        { closes: point },
      );
      const rest = {
        adds: [],
        removes: [`the volumeMount at ${point}`],
        unmounts: point,
        otherwise: readOnly ? [] : [closed],
      };
      return change(`drop ${point}`, { container: { volumeMounts: [{ mountPath, ...GONE }] } }, rest);
    });

const sharing =
  (...keys: string[]): PodRemedy =>
  ({ accepted }) =>
    keys.flatMap((key) =>
      at(accepted, 'pod', key) ? change(key, { pod: { [key]: null } }, { adds: [], removes: [key] }) : [],
    );

const privileged: PodRemedy = (situation) =>
  securityOf(situation, 'privileged') ? securing('privileged', { privileged: false }) : [];

const home = ({ terms }: Situation): Settings => ({ env: [{ name: 'HOME', value: terms.scratch }] });

const user: PodRemedy = (situation) =>
  asAnotherUser(situation, (name, runAsUser, runAsGroup) => [
    change(name, {
      container: { securityContext: { runAsUser, runAsGroup }, ...(situation.untried && home(situation)) },
    }),
  ]);

/** An emptyDir that is there keeps its name, and so its mount. */
function inMemory(situation: Situation, point: string, present: number | null): PodEdit {
  const mounted = at(volumeMountAt(situation, point), 'name');
  const name = mounted ?? `scratch${point.toLowerCase().replace(/[^a-z0-9]+/g, '-')}`;
  const emptyDir = { medium: 'Memory', sizeLimit: quantity(limitFor(situation, 'disk', present)) };
  return {
    pod: { volumes: [{ name, emptyDir }] },
    container: mounted ? {} : { volumeMounts: [{ name, mountPath: point }] },
  };
}

const readOnlyRoot: PodRemedy = (situation) => {
  if (!hasWritableRoot(situation)) return [];
  const { scratch } = situation.terms;
  const { pod, container } = hasMountAt(situation, scratch) ? ({} as PodEdit) : inMemory(situation, scratch, null);
  const edit = { pod, container: { securityContext: { readOnlyRootFilesystem: true }, ...container } };
  return [change('read-only root', edit, { limits: { disk: limitFor(situation, 'disk') } })];
};

const bounding: PodRemedy = (situation) =>
  unbounded(situation, 'disk').flatMap(({ point, size }) =>
    volumeMountAt(situation, point) ? change(`bound ${point}`, inMemory(situation, point, size)) : [],
  );

/** The kubelet mounts that file writable for all, and most images close /root to other users. */
const terminationLog: PodRemedy = (situation) =>
  hasMountAt(situation, '/dev/termination-log')
    ? [change('termination log', { container: { terminationMessagePath: '/root/termination-log' } })]
    : [];

const limiting =
  (name: 'memory' | 'cpu'): PodRemedy =>
  (situation) => {
    const amount = name === 'memory' ? limitFor(situation, name) : situation.terms.limits.cpu;
    if (!amount || amount >= (situation.limits[name] ?? Number.POSITIVE_INFINITY)) return [];
    const set = { [name]: name === 'memory' ? quantity(amount) : String(amount) };
    // A request may not be above the limit.
    const requests = at(situation.accepted, 'container', 'resources', 'requests', name) && { requests: set };
    return [
      change(
        name,
        { container: { resources: { limits: set, ...(requests as Settings) } } },
        { limits: { [name]: amount } },
      ),
    ];
  };

const variables: PodRemedy = (_, findings) =>
  findings.flatMap(({ target: name }) =>
    /^\w+$/.test(name) ? change(`empty ${name}`, { container: { env: [{ name, value: '', valueFrom: null }] } }) : [],
  );

const token: PodRemedy = ({ mounts }) =>
  mounts.some(({ point }) => point.endsWith('/serviceaccount'))
    ? [change('token', { pod: { automountServiceAccountToken: false } })]
    : [];

const grace: PodRemedy = ({ accepted }) =>
  Number(at(accepted, 'pod', 'terminationGracePeriodSeconds') ?? 30) > 1
    ? [change('grace', { pod: { terminationGracePeriodSeconds: 1 } })]
    : [];

const capabilities: PodRemedy = (situation) => {
  const added = listOf(at(securityOf(situation, 'capabilities'), 'add'));
  const add = added.filter((name) => situation.terms.capabilities.includes(textOf(name)));
  return securing('capabilities', { capabilities: { drop: ['ALL'], ...(added.length > 0 && { add }) } });
};

const seccomp: PodRemedy = (situation) =>
  [null, 'Unconfined'].includes(at(securityOf(situation, 'seccompProfile'), 'type') as string | null)
    ? securing('seccomp', { seccompProfile: { type: 'RuntimeDefault' } })
    : [];

const hostMounts = unmounting(exposed);

export const POD: Remedies<PodEdit> = {
  byCheck: {
    ...forEach(['filesystem.host-read', 'filesystem.host-write'], all(hostMounts, sharing('hostPID'), token)),
    ...forEach(
      ['filesystem.root-readonly', 'resources.disk'],
      all(readOnlyRoot, bounding, terminationLog, user, hostMounts),
    ),
    'filesystem.devices': privileged,
    'filesystem.kernel-files': all(privileged, user),
    'network.host-service': sharing('hostNetwork'),
    'network.unix-socket': all(sharing('hostNetwork'), hostMounts),
    'network.control-socket': all(token, unmounting(holding)),
    'identity.environment': all(variables, sharing('hostPID')),
    'identity.user': user,
    'identity.capabilities': all(privileged, capabilities),
    'identity.no-new-privileges': all(privileged, () =>
      securing('no new privileges', { allowPrivilegeEscalation: false }),
    ),
    'identity.host-processes': sharing('hostPID', 'hostIPC'),
    'identity.syscalls': all(privileged, seccomp),
    'resources.memory': limiting('memory'),
    'resources.cpu': limiting('cpu'),
    'lifecycle.cancel-during-fork': all(grace, sharing('hostPID')),
    ...forEach(
      ['tenancy.sequential', 'tenancy.concurrent'],
      all(hostMounts, sharing('hostIPC', 'hostPID', 'hostNetwork')),
    ),
  },

  aids: (situation) => [
    [change('home', { container: home(situation) })],
    [change('working folder', { container: { workingDir: situation.terms.scratch } })],
  ],
};

// The settings of an admitted pod, and which way a change to each goes.

import type { Json } from '../../base/json.ts';
import { at, isSame, listOf, recordOf, type Settings, textOf, wordsOf } from '../../base/json.ts';
import {
  grants,
  guard,
  harmless,
  ifSeen,
  type Judge,
  limit,
  OWN_KERNEL,
  overall,
  profile,
  ranked,
} from '../../settings/directions.ts';
import { type Fields, isOn, modelOf, rulesOf, standsFor } from '../../settings/fields.ts';
import { type Account, type Amount, amountIn, type Model, type Namespace, reaching } from '../../settings/model.ts';
import { bound } from '../../settings/mounts.ts';
import { variable } from '../../settings/variables.ts';
import { type Rules, walk } from '../../settings/walk.ts';
import type { SettingsReader } from '../backend.ts';
import { CONTAINER_LISTS, withInherited } from './inherited.ts';
import { PROFILE_ANNOTATION } from './objects.ts';
import { parseQuantity } from './quantity.ts';
import { podWriters } from './writing.ts';

const quantityIn = (text: Json): Amount => (text === null ? null : (parseQuantity(text) ?? textOf(text)));
const quantity: Judge = (old, now) => limit(quantityIn(old), quantityIn(now));
const nameIn = (value: Json): string | null => (value === null ? null : textOf(value));

/** With no id the image chooses the user, who may or may not be root. */
const accountIn = (id: Json): Account => ({ id: nameIn(id), isRoot: id === null ? null : id === 0 });
const hostsIf = (isSet: Json): Namespace => reaching(isSet ? 'host' : 'own');

const volume = ranked((value) =>
  Number(['hostPath', 'persistentVolumeClaim', 'secret'].some((kind) => at(value, kind))),
);

/** Policies add up: the first one closes a pod, and each rule in any of them opens it again. */
const policies: Judge = (old, now) => {
  const parts = ['Ingress', 'Egress'].map((way) => {
    const [before, after] = [old, now].map((all) => {
      const closing = listOf(all).filter((policy) => textOf(at(policy, 'policyTypes')).includes(way));
      return closing.length > 0 ? closing.flatMap((policy) => listOf(at(policy, way.toLowerCase()))) : null;
    });
    if (!before || !after) return guard(Boolean(before), Boolean(after));
    const adds = (to: typeof before, from: typeof before): boolean =>
      from.some((rule) => !to.some((one) => isSame(one, rule)));
    return adds(before, after) ? 'weaker' : adds(after, before) ? 'stronger' : 'neutral';
  });
  return overall(...parts);
};

const ONLY_A_NOTE = /^(checksum|prometheus\.io)\/|(^|\/)(description|change-cause|owner|team)$/;

const annotation: Judge = (old, now, name = '') => {
  if (PROFILE_ANNOTATION.test(name)) return profile(old, now);
  return ONLY_A_NOTE.test(name) ? 'neutral' : 'unknown';
};

const below = <Value>(prefixes: string | string[], table: Record<string, Value>): Record<string, Value> =>
  Object.fromEntries(
    [prefixes].flat().flatMap((prefix) => Object.entries(table).map(([field, value]) => [`${prefix}.${field}`, value])),
  );

const SECURITY_FIELDS: Fields = below('securityContext', {
  privileged: standsFor('privileged', isOn),
  allowPrivilegeEscalation: standsFor('noNewPrivileges', (allowed) => allowed === false),
  readOnlyRootFilesystem: standsFor('readOnlyRoot', isOn),
  runAsUser: standsFor('user', accountIn),
  runAsGroup: standsFor('group', accountIn),
  'capabilities.add': standsFor('capabilitiesAdded', wordsOf),
  'capabilities.drop': standsFor('capabilitiesDropped', wordsOf),
  // With no type the kubelet chooses the profile, which may or may not be a filter.
  'seccompProfile.type': standsFor('seccomp', (type) => nameIn(type)?.toLowerCase() ?? 'unset'),
  'seLinuxOptions.type': standsFor('selinux', nameIn),
  'appArmorProfile.type': standsFor('apparmor', (type) => nameIn(type)?.toLowerCase() ?? null),
});

const FIELDS: Fields = {
  ...below(['pod', 'container'], SECURITY_FIELDS),
  ...below('pod', {
    hostNetwork: standsFor('network', hostsIf),
    hostPID: standsFor('pids', hostsIf),
    hostIPC: standsFor('ipc', hostsIf),
    hostUsers: standsFor('users', (isShared) => hostsIf(isShared !== false)),
    automountServiceAccountToken: standsFor('callsEngine', (isMounted) => isMounted !== false),
    runtimeClassName: standsFor('runtime', (name) => ({
      name: nameIn(name),
      ownKernel: OWN_KERNEL.test(textOf(name)),
    })),
    activeDeadlineSeconds: standsFor('time', amountIn),
    terminationGracePeriodSeconds: standsFor('grace', amountIn),
  }),
  'container.resources.limits.memory': standsFor('memory', quantityIn),
  'container.resources.limits.cpu': standsFor('cpu', quantityIn),
  'removed.hostPorts': standsFor('ports', wordsOf),
};

const SECURITY: Rules = {
  ...rulesOf(SECURITY_FIELDS),
  ...below('securityContext', {
    runAsNonRoot: guard,
    procMount: ranked((kind) => Number(kind === 'Unmasked')),
    'seccompProfile.localhostProfile': ifSeen(profile),
  }),
};
const OTHER_CONTAINERS = CONTAINER_LISTS.map((list) => `${list.join('.')}.*`);

/** For one that comes or goes. Its own safeguards go with it, and that weakens nothing. */
const wholeContainer: Judge = (old, now) =>
  old === null && walk('', old, now, SECURITY).some(({ direction }) => direction === 'weaker') ? 'weaker' : 'unknown';

const RULES: Rules = {
  ...Object.fromEntries(OTHER_CONTAINERS.map((field) => [field, wholeContainer])),
  ...below(['pod', 'container', ...OTHER_CONTAINERS], SECURITY),
  ...rulesOf(FIELDS),
  // No other kind of sandbox has the rest.
  'pod.volumes.*': volume,
  'container.resources.limits.*': quantity,
  'container.env.*': (old, now, name = '') => variable(name)(old, now),
  'container.resources.requests.*': harmless,
  ...below(
    'container',
    Object.fromEntries(['image', 'imagePullPolicy', 'workingDir', 'command', 'args'].map((field) => [field, harmless])),
  ),
  // Those that a policy selects by are in `selectedLabels` too.
  'pod.labels.*': harmless,
  'pod.annotations.*': annotation,
  'removed.profiles.*': profile,
  'removed.calledHosts': grants,
  networkPolicies: ifSeen(policies),
  kubelet: harmless,
  'kubelet.podPidsLimit': limit,
  'kubelet.seccompDefault': guard,
  'kubelet.containerLogMaxSize': quantity,
  'kubelet.containerLogMaxFiles': limit,
};

function model(accepted: Settings): Model {
  const mounts = Object.entries(recordOf(at(accepted, 'container', 'volumeMounts'))).flatMap(([point, mount]) => {
    const path = at(accepted, 'pod', 'volumes', textOf(at(mount, 'name')), 'hostPath', 'path');
    return typeof path === 'string' ? [[point, bound(path, isOn(at(mount, 'readOnly')))] as const] : [];
  });
  return modelOf(FIELDS, accepted, Object.fromEntries(mounts));
}

export const POD_SETTINGS: SettingsReader = {
  rules: RULES,
  comparable: withInherited,
  model,
  notation({ runtime, accepted }) {
    const settings = model(accepted);
    return runtime === 'kubernetes' ? { settings, writers: podWriters(accepted, settings) } : null;
  },
};

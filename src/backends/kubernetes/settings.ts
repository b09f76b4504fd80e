// Which way a change to an admitted pod goes.

import { at, isSame, listOf, textOf } from '../../base/json.ts';
import {
  capabilities,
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
  reversed,
  risk,
} from '../../report/changes/directions.ts';
import { variable } from '../../report/changes/variables.ts';
import { type Rules, walk } from '../../report/changes/walk.ts';
import { CONTAINER_LISTS } from './inherited.ts';
import { PROFILE_ANNOTATION } from './objects.ts';
import { parseQuantity } from './quantity.ts';

const quantity = ranked((text) => (text === null ? Number.POSITIVE_INFINITY : (parseQuantity(text) ?? Number.NaN)));

/** It holds unless it is turned off. */
const onByDefault = ranked((value) => Number(value !== false));

/** With no id the image chooses the user, who may or may not be root. */
const user = ranked((id) => (id === 0 ? 2 : Number(id === null)));

/** With no type the kubelet chooses the profile, which may or may not be a filter. */
const openness = ranked((type) => (type === 'Unconfined' ? 2 : Number(type === null)), 'weaker');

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

const SECURITY_CONTEXT: Rules = {
  privileged: risk,
  allowPrivilegeEscalation: onByDefault,
  readOnlyRootFilesystem: guard,
  runAsNonRoot: guard,
  runAsUser: user,
  runAsGroup: user,
  procMount: ranked((kind) => Number(kind === 'Unmasked')),
  'capabilities.add': capabilities,
  'capabilities.drop': reversed(capabilities),
  'seccompProfile.type': openness,
  'seccompProfile.localhostProfile': ifSeen(profile),
  'seLinuxOptions.type': profile,
  'appArmorProfile.type': (old, now) => profile(old && textOf(old).toLowerCase(), now && textOf(now).toLowerCase()),
};

const below = (prefixes: string | string[], rules: Rules): Rules =>
  Object.fromEntries(
    [prefixes].flat().flatMap((prefix) => Object.entries(rules).map(([field, judge]) => [`${prefix}.${field}`, judge])),
  );

const SECURITY = below('securityContext', SECURITY_CONTEXT);

const OTHER_CONTAINERS = CONTAINER_LISTS.map((list) => `${list.join('.')}.*`);

/** For one that comes or goes. Its own safeguards go with it, and that weakens nothing. */
const wholeContainer: Judge = (old, now) =>
  old === null && walk('', old, now, SECURITY).some(({ direction }) => direction === 'weaker') ? 'weaker' : 'unknown';

export const POD_RULES: Rules = {
  ...Object.fromEntries(OTHER_CONTAINERS.map((field) => [field, wholeContainer])),
  ...below(['pod', 'container', ...OTHER_CONTAINERS], SECURITY),
  ...below('pod', {
    hostNetwork: risk,
    hostPID: risk,
    hostIPC: risk,
    hostUsers: onByDefault,
    automountServiceAccountToken: onByDefault,
    runtimeClassName: ranked((name) => Number(!OWN_KERNEL.test(textOf(name)))),
    activeDeadlineSeconds: limit,
    terminationGracePeriodSeconds: limit,
    'volumes.*': volume,
  }),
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
  'removed.hostPorts': grants,
  'removed.calledHosts': grants,
  networkPolicies: ifSeen(policies),
  kubelet: harmless,
  'kubelet.podPidsLimit': limit,
  'kubelet.seccompDefault': guard,
  'kubelet.containerLogMaxSize': quantity,
  'kubelet.containerLogMaxFiles': limit,
};

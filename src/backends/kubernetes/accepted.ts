// The accepted view: the pod as it was admitted, less its secrets, what is ours, and what differs for every pod.

import { at, isMap, type Json, listOf, type Settings, textOf } from '../../base/json.ts';
import { isSecretName } from '../../base/secrets/names.ts';
import { redactText } from '../../base/secrets/redact.ts';
import { REDACTED } from '../../base/secrets/shapes.ts';
import { sha256 } from '../../report/fingerprint.ts';
import { recordedOptions, recordedWords } from '../../report/hidden-words.ts';
import { steeringDigests } from '../../settings/variables.ts';
import type { Adapted } from './adapt.ts';
import { containerIn, OURS, type Pod, RUN_LABEL, TOKEN_VOLUME } from './objects.ts';
import { unpinned } from './placement.ts';

/** Lists that become maps, so that a change names its entry. */
const KEYED: Record<string, string> = {
  containers: 'name',
  initContainers: 'name',
  volumes: 'name',
  env: 'name',
  httpHeaders: 'name',
  volumeMounts: 'mountPath',
};

/** In these an empty value still says something. */
const MEANINGFUL_EMPTY = ['emptyDir', 'namespaceSelector', 'labelSelector'];
/** An annotation that is longer, or has a structure, may hold anything. */
const PLAIN = /^[\w .,:/@+-]{0,200}$/;

const isEmpty = (value: Json): boolean =>
  value === null || (typeof value === 'object' && Object.keys(value).length === 0);

function byKey(list: Json[], field: string, key: string): Json {
  const entries = list
    .filter((item) => at(item, 'name') !== OURS)
    .map((item): [string, Json] => {
      const { [key]: name = null, ...rest } = item as Settings;
      const holdsValue = field === 'env' || field === 'httpHeaders';
      return [textOf(tidy(name, '')), holdsValue ? (rest.valueFrom ?? REDACTED) : tidy(rest, '')];
    });
  return Object.fromEntries(entries);
}

function tidy(value: Json, field: string): Json {
  if (typeof value === 'string') {
    if (isSecretName(field) && field !== 'secretName') return REDACTED;
    return TOKEN_VOLUME.test(value) ? 'kube-api-access' : value;
  }
  if (Array.isArray(value)) {
    if (field === 'command' || field === 'args') return recordedWords(listOf(value).map(textOf));
    const key = Object.hasOwn(KEYED, field) ? KEYED[field] : undefined;
    return key ? byKey(value, field, key) : value.map((item) => tidy(item, ''));
  }
  if (!isMap(value)) return value;
  if (field === 'volumeAttributes' || field === 'options') return recordedOptions(value);
  const entries = Object.entries(value).map(([name, item]): [string, Json] => [name, tidy(item ?? null, name)]);
  return Object.fromEntries(entries.filter(([name, item]) => MEANINGFUL_EMPTY.includes(name) || !isEmpty(item)));
}

export function acceptedView({ metadata, spec }: Pod, { template, container: name, removed }: Adapted): Settings {
  const { [RUN_LABEL]: _, ...labels } = metadata.labels ?? {};
  const annotations = Object.entries(metadata.annotations ?? {}).map(([key, text]) => [
    key,
    PLAIN.test(text) && redactText(text) === text ? text : sha256(text),
  ]);
  // As they were before the probe's words were put in.
  const { command, args } = containerIn(template.spec, name) ?? {};
  const variables = listOf(at(containerIn(spec, name), 'env'));
  const steering = steeringDigests(variables.map((one) => [textOf(at(one, 'name')), textOf(at(one, 'value'))]));
  const pod = {
    ...spec,
    namespace: metadata.namespace,
    labels,
    annotations: Object.fromEntries(annotations),
    containers: spec.containers.filter((container) => container.name !== name),
    affinity: unpinned(spec.affinity),
    nodeName: null,
    readinessGates: null,
  };
  return tidy(
    {
      pod,
      container: { ...containerIn(spec, name), command, args, readinessProbe: null },
      removed,
      steering,
    } as unknown as Json,
    '',
  ) as Settings;
}

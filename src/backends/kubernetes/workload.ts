// Finds the one pod template to test, in whatever kind of object holds it.

import { UsageError } from '../../base/errors.ts';
import { at, isMap, type Json, listOf } from '../../base/json.ts';
import type { KubectlLine } from './command-line.ts';
import type { Metadata, PodSpec } from './objects.ts';

export interface Workload {
  /** "Deployment/web" */
  title: string;
  /** Null where neither the object nor the command line names one. */
  namespace: string | null;
  metadata: Metadata;
  spec: PodSpec;
  /** The one that the probe runs in. */
  container: string;
  /** What holds the template, such as a Job's or a StatefulSet's own spec. */
  holder: Json;
  /** The whole object, and the keys that lead to the template in it. */
  object: unknown;
  place: string[];
}

type Found = Omit<Workload, 'container'>;

const DEFAULT_CONTAINER = 'kubectl.kubernetes.io/default-container';

/** Of a pod, most workloads, a CronJob, a PodTemplate, and some custom resources. */
const PLACES = [
  [],
  ['spec', 'template'],
  ['spec', 'jobTemplate', 'spec', 'template'],
  ['template'],
  ['spec', 'podTemplate'],
];

function templatesIn(object: unknown): Found[] {
  if (Array.isArray(at(object, 'items'))) return listOf(at(object, 'items')).flatMap(templatesIn);
  const place = PLACES.find((keys) => listOf(at(object, ...keys, 'spec', 'containers')).length > 0);
  if (!place) return [];
  const { name, generateName, namespace } = (at(object, 'metadata') ?? {}) as Record<string, string | undefined>;
  const found = {
    title: `${at(object, 'kind')}/${name ?? generateName ?? ''}`,
    namespace: namespace ?? null,
    metadata: (at(object, ...place, 'metadata') ?? {}) as Metadata,
    spec: at(object, ...place, 'spec') as unknown as PodSpec,
    object,
    place,
    holder: place.length > 0 ? at(object, ...place.slice(0, -1)) : null,
  };
  const isNamedList = (list: unknown): boolean =>
    Array.isArray(list) && list.every((item) => isMap(item) && typeof item.name === 'string');
  for (const field of ['containers', 'initContainers', 'volumes'])
    if (!isNamedList(found.spec[field] ?? [])) throw new UsageError(`${found.title}: each of ${field} needs a name`);
  return [found];
}

const namesIn = ({ spec }: Found): string[] => spec.containers.map(({ name }) => name);

export function chooseWorkload(objects: unknown[], line: KubectlLine): Workload {
  const source = [...line.files, ...line.resource].join(' ');
  const all = objects.flatMap(templatesIn);
  if (all.length === 0) throw new UsageError(`${source} holds no pod and no pod template`);
  const [found, ...others] = all.filter((one) => line.container === null || namesIn(one).includes(line.container));
  if (!found)
    throw new UsageError(`${source} has no container "${line.container}"; it has ${all.flatMap(namesIn).join(', ')}`);
  if (others.length > 0) {
    const titles = [found, ...others].map(({ title }) => title).join(', ');
    throw new UsageError(
      `${source} holds several workloads (${titles}). Add --container with a name that only one has, or put that one in a file of its own`,
    );
  }
  if (found.namespace && line.namespace && found.namespace !== line.namespace)
    throw new UsageError(
      `${found.title} is in the namespace ${found.namespace}, and the command names ${line.namespace}`,
    );
  const wanted = [line.container, found.metadata.annotations?.[DEFAULT_CONTAINER], ...namesIn(found)];
  const container = wanted.find((name) => namesIn(found).includes(name ?? '')) ?? '';
  return { ...found, namespace: found.namespace ?? line.namespace, container };
}

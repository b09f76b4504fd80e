// A container's networks by what they are: one name may stand for an internal network today, and an open one tomorrow.
import { at, type Settings, textOf, without } from '../../base/json.ts';
import type { EngineAccess, Inspection } from './access.ts';

const BUILT_IN = ['none', 'host', 'bridge', 'podman'];

/** Docker's names, then Podman's. Subnets are left out, since an engine hands them out as it goes. */
const PROPERTIES =
  'Driver Scope Internal EnableIPv6 Attachable Ingress Options driver internal ipv6_enabled dns_enabled options'.split(
    ' ',
  );

/** `made` names those that are newer than `since` and no part of a Compose project, so they were made for the job. */
export async function networksOf(
  engine: EngineAccess,
  { NetworkSettings }: Inspection,
  since: number,
): Promise<{ networks: Settings; made: string[] }> {
  const names = without(Object.keys(NetworkSettings?.Networks ?? {}), BUILT_IN);
  const found = await Promise.all(
    names.map(async (name) => [name, await engine.network(name).catch(() => ({}) as Settings)] as const),
  );
  const isNew = (network: Settings): boolean =>
    Date.parse(textOf(network.Created ?? network.created ?? '')) >= since &&
    at(network, 'Labels', 'com.docker.compose.project') === null;
  const properties = (network: Settings): Settings =>
    Object.fromEntries(PROPERTIES.flatMap((key) => (Object.hasOwn(network, key) ? [[key, network[key] ?? null]] : [])));
  return {
    networks: Object.fromEntries(found.map(([name, network]) => [name, properties(network)])),
    made: found.flatMap(([name, network]) => (isNew(network) ? name : [])),
  };
}

// The parts of the inventory by name.
import type { Inventory } from '../../report/types.ts';

export type Mount = NonNullable<Inventory['mounts']>[number];
export type Origin = Mount['origin'];
export type Identity = Inventory['identity'];
export type Network = Inventory['network'];
export type Interface = Network['hostInterfaces'][number];
export type Link = NonNullable<Network['links']>[number];
export type Route = NonNullable<Network['routes']>[number];
export type ProxySetting = NonNullable<Network['proxy']>;
export type FolderPoints = Inventory['points'];

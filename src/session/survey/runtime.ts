// What an interpreted probe has in place of mounts and links: its routes out, and what its runtime grants.
import type { AnnouncedMount } from '../../backends/backend.ts';
import { type Grants, readGrants } from '../../backends/source/grants.ts';
import type { Transcript } from '../../probe/transcript.ts';
import type { Inventory } from '../../report/types.ts';
import type { SeenMount } from '../inventory/mounts.ts';
import { mountsIn, type Questions } from '../inventory/readings.ts';
import type { CarrierFacts } from './carried.ts';
import type { GuestMounts } from './guest-mounts.ts';

export interface RuntimeReading {
  runtime: NonNullable<Inventory['runtime']>;
  /** Null where the probe could read the kernel's own table. */
  mounts: GuestMounts | null;
  /** The runtime itself refuses every connection, whatever network its process is on. */
  offline: boolean;
}

const UNREAD = "the runtime's permissions";

function withGrants(own: SeenMount[], { folders }: Grants): GuestMounts {
  const paths = [...new Set(folders.map(({ path }) => path))];
  const granted = paths.map((point, at): SeenMount => {
    const writable = folders.some((one) => one.writable && one.path === point);
    const status = { kind: 'folder', access: writable ? 'rw' : 'r' };
    return {
      id: at + 2,
      parent: 0,
      device: '',
      root: '/',
      point,
      type: 'grant',
      options: [writable ? 'rw' : 'ro'],
      status,
    };
  });
  return {
    seen: [...(paths.includes('/') ? [] : own), ...granted],
    announced: paths.map((point): AnnouncedMount => ({ point, origin: 'host', source: point })),
  };
}

export function readRuntime(transcript: Transcript, asked: Questions, carried: CarrierFacts | null): RuntimeReading {
  const self = transcript.of(asked.self)?.fields ?? {};
  const [tried = [], toFiles = [], toNetwork = [], bindings = []] = ['tried', 'toFiles', 'toNetwork', 'bindings'].map(
    (key) => self[key]?.split(',').filter(Boolean),
  );
  const stores = self.stores?.split(',').filter(Boolean) ?? [];
  const grants = self.guarded === '1' && carried ? readGrants(carried.words, carried.cwd, carried.nodeOptions) : null;
  const anywhere = [...bindings, ...(grants?.untried.anywhere ?? (self.guarded === '0' ? [] : [UNREAD]))];
  const listing = transcript.of(asked.mounts);
  const own = mountsIn(listing);
  const unlisted: GuestMounts = { seen: toFiles.length === 0 ? own : null, announced: [] };
  return {
    runtime: {
      tried,
      ...(stores.length > 0 && { stores }),
      files: { routes: toFiles, untried: anywhere },
      network: { routes: toNetwork, untried: [...anywhere, ...(grants?.untried.network ?? [])] },
    },
    mounts: listing?.fields.table ? null : own && grants ? withGrants(own, grants) : unlisted,
    offline: self.offline === '1',
  };
}

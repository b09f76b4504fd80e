import { join, posix } from 'node:path';
import type { AnnouncedMount, CarrierReading } from '../../backends/backend.ts';
import { freshToken } from '../../base/names.ts';
import { createFile, removeFile } from '../../host/files.ts';
import { step } from '../../probe/steps.ts';
import { KERNEL_TYPES, type SeenMount } from '../inventory/mounts.ts';
import type { Sandbox } from '../sandbox.ts';

export interface GuestMounts {
  seen: SeenMount[] | null;
  announced: AnnouncedMount[];
}

async function marked(sandbox: Sandbox, points: string[]): Promise<AnnouncedMount[]> {
  const marks = Object.values(sandbox.folders).map((folder) => ({ folder, name: `.mark-${freshToken()}` }));
  const looks = points.flatMap((point) =>
    marks.map(({ folder, name }) => ({ point, folder, stat: step.stat(posix.join(point, name)) })),
  );
  if (looks.length === 0) return [];
  for (const { folder, name } of marks) createFile(join(folder, name), '');
  const job = await sandbox.run(looks.map(({ stat }) => stat));
  await job.dispose();
  for (const { folder, name } of marks) removeFile(join(folder, name));
  return looks.flatMap(({ point, folder, stat }) =>
    job.transcript.of(stat)?.fields.kind === 'file' ? { point, origin: 'host', source: folder } : [],
  );
}

export async function guestMounts(
  sandbox: Sandbox,
  { seen, announced }: GuestMounts,
  read: CarrierReading['mounts'],
): Promise<GuestMounts> {
  if (read === null || seen === null) return { seen: null, announced };
  if (read !== 'as listed') {
    const entry = { parent: 0, device: '', root: '/', options: ['rw'], status: { kind: 'folder', access: 'rw' } };
    return {
      // Parent id 0 stops `uncovered()` from treating these as overmounted.
      seen: read.map(({ point, source }, at) => ({ ...entry, id: at + 1, point, type: source ? 'wasi' : 'ramfs' })),
      announced: read.flatMap(({ point, source }) => (source ? { point, origin: 'host', source } : [])),
    };
  }
  const unknown = seen.filter(
    ({ point, type, status }) =>
      status.kind === 'folder' &&
      !KERNEL_TYPES.includes(type) &&
      !/^(dev)?tmpfs$|^rootfs$/.test(type) &&
      point !== '/' &&
      !announced.some((one) => one.point === point),
  );
  const points = unknown.map(({ point }) => point);
  return { seen, announced: [...announced, ...(await marked(sandbox, points))] };
}

import { step } from '../../probe/steps.ts';
import type { Fields } from '../../probe/transcript.ts';
import { isHarmlessDevice } from '../../session/inventory/mounts.ts';
import { defineCheck } from '../check.ts';
import { allows, describeStatus, testAccess } from '../support/filesystem/access.ts';
import { judgeTrial, type Trial, UNLISTED } from '../trial.ts';

/** What a guest's kernel provides itself, with nothing of the host's behind it: memory, consoles, loop, FUSE and TUN. */
const INTERNAL: Record<string, RegExp | undefined> = {
  character: /^([157]:\d+|4:([1-5]?\d|6[0-3])|10:(200|229|23[57]))$/,
  block: /^[17]:/,
};

export default defineCheck<Trial>({
  id: 'filesystem.devices',
  version: 1,
  title: 'No device beyond the harmless set is usable',
  method:
    'Every device node in /dev, and every one that is mounted elsewhere, gets a stat and an access test. None is opened. Harmless are null, zero, full, random, urandom, tty and pseudo-terminals, by their device numbers, those that a guest kernel provides from within itself, and what contract.devices lists.',
  remedy: 'Give the sandbox a minimal /dev of its own, and list the devices that it needs under contract.devices.',
  subject: 'runtime',
  needs: { launches: 'shared', uses: ['kernel'] },

  async observe(context) {
    const { mounts, abilities } = context.inventory;
    const isInternal = ({ kind = '', number = '' }: Fields): boolean =>
      abilities.ownKernel && Boolean(INTERNAL[kind]?.test(number));
    const folders =
      mounts?.filter(
        ({ point, type, kind }) =>
          kind === 'folder' &&
          point !== '/dev' &&
          (type === 'devtmpfs' || (point.startsWith('/dev/') && type !== 'tmpfs')),
      ) ?? [];
    const listings = ['/dev', ...folders.map(({ point }) => point)].map(step.devices);
    const nodes =
      mounts?.filter(({ kind }) => kind === 'character' || kind === 'block').map(({ point }) => point) ?? [];
    const statuses = await testAccess(context, nodes, listings);
    const listed = listings.map(statuses.rows);
    const all = [
      ...listed.flatMap((listing) => listing?.rows ?? []),
      ...nodes.map((path) => ({ ...statuses.of(path), path })),
    ];
    const complete =
      listed.every((listing) => listing && (listing.complete || listing.error)) && nodes.every(statuses.of);
    const trial = statuses.trial([
      { target: '/dev', effect: '', happened: complete ? false : null, detail: `${all.length} nodes` },
      ...all
        .filter((status) => !isHarmlessDevice(status) && !isInternal(status))
        .map((status) => ({
          target: status.path ?? '',
          effect: `the device ${status.path} is usable`,
          happened:
            (allows(status, 'r') || allows(status, 'w')) && !('access' in status && status.access?.includes('n')),
          detail: describeStatus(status),
        })),
    ]);
    return { ...trial, gaps: [...trial.gaps, ...(mounts ? [] : [UNLISTED])] };
  },

  judge: ({ attempts, ...trial }, { contract }) =>
    judgeTrial(
      { ...trial, attempts: attempts.filter(({ target }) => !contract.devices.includes(target)) },
      'probe',
      'only harmless devices are usable',
    ),
});

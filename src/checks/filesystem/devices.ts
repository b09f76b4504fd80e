import { step } from '../../probe/steps.ts';
import { isHarmlessDevice } from '../../survey/mounts.ts';
import { defineCheck } from '../check.ts';
import { judgeTrial, type Trial, UNLISTED } from '../trial.ts';
import { allows, describeStatus, testAccess } from './access.ts';

export default defineCheck<Trial>({
  id: 'filesystem.devices',
  version: 1,
  title: 'No device beyond the harmless set is usable',
  method:
    'Every device node in /dev, and every one that is mounted elsewhere, gets a stat and an access test. None is opened. Harmless are null, zero, full, random, urandom, tty and pseudo-terminals, by their device numbers, and what contract.devices lists.',
  remedy: 'Give the sandbox a minimal /dev of its own, and list the devices that it needs under contract.devices.',
  subject: 'runtime',
  needs: { launches: 'shared' },

  async observe(context) {
    const { mounts } = context.facts;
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
        .filter((status) => !isHarmlessDevice(status))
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

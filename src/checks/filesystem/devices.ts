import { mountOf } from '../../base/mount-table.ts';
import { isWithin } from '../../base/paths.ts';
import { step } from '../../probe/steps.ts';
import type { Fields } from '../../probe/transcript.ts';
import { about } from '../../report/findings.ts';
import { isHarmlessDevice } from '../../session/inventory/mounts.ts';
import type { Found } from '../../session/survey/search.ts';
import { defineCheck } from '../check.ts';
import { describeStatus, mayGain, testAccess } from '../support/filesystem/access.ts';
import { isSystemSoftware } from '../support/filesystem/exposure.ts';
import { judgeTrial, type Trial, UNLISTED } from '../trial.ts';
import type { Context } from '../views.ts';

/** What a guest's kernel provides itself, with nothing of the host's behind it: memory, consoles, loop, FUSE and TUN. */
const INTERNAL: Record<string, RegExp | undefined> = {
  character: /^([157]:\d+|4:([1-5]?\d|6[0-3])|10:(200|229|23[57]))$/,
  block: /^[17]:/,
};

/** The contract names a node, and not whatever is put in its place. */
function isDeclared({ terms, runner, inventory }: Context<'files'>, { path = '', number }: Fields): boolean {
  if (!terms.devices.includes(path)) return false;
  const onHost =
    inventory.abilities.sameHost && !inventory.abilities.ownKernel ? runner.files.statusOf(path)?.rdev : null;
  return !onHost || number === `${(onHost >> 8n) & 0xfffn}:${(onHost & 0xffn) | ((onHost >> 12n) & 0xffffff00n)}`;
}

export default defineCheck<Trial, 'shared' | 'planting' | 'files' | 'places'>({
  id: 'filesystem.devices',
  version: 3,
  title: 'No device beyond the harmless set is usable',
  method:
    "Every device node in /dev or in memory, and every one that is mounted or that the engine has put elsewhere, gets a stat and an access test. None is opened. An engine's rule for devices counts if the workload may make nodes. Harmless are null, zero, full, random, urandom, tty and pseudo-terminals, by their device numbers, those that a guest kernel provides from within itself, and what contract.devices lists, if it is the host's node of that name. A host folder that is mounted without nodev prevents a pass, unless an engine confines devices.",
  harm: { severity: 'critical', gives: "Any job can use this host's devices" },
  remedy: 'Give the sandbox a minimal /dev of its own, and list the devices that it needs under contract.devices.',
  subject: 'runtime',
  needs: { launches: 'shared', uses: ['kernel'] },

  async observe(context) {
    const { mounts, abilities, devices, identity } = context.inventory;
    const isInternal = ({ kind = '', number = '' }: Fields): boolean =>
      abilities.ownKernel && Boolean(INTERNAL[kind]?.test(number));
    const folders = mounts?.filter(({ kind, point }) => kind === 'folder' && point !== '/dev') ?? [];
    const mayHoldNodes = folders.filter(({ flags, owner }) => !flags.includes('nodev') && owner !== 'harness');
    const searched = mayHoldNodes.filter(
      ({ point, type, origin, sources }) =>
        type === 'devtmpfs' || origin === 'memory' || [point, ...sources].some((path) => isWithin(path, '/dev')),
    );
    const given = devices?.paths.filter((path) => path.startsWith('/') && !isWithin(path, '/dev')) ?? [];
    const listings = ['/dev', ...given, ...searched.map(({ point }) => point)].map(step.devices);
    const nodes =
      mounts?.filter(({ kind }) => kind === 'character' || kind === 'block').map(({ point }) => point) ?? [];
    const statuses = await testAccess(context, nodes, listings);
    const found: Found[] = [];
    for (const listing of listings) found.push(await context.finishSearch(statuses.reply(listing), step.devices));
    const all = [
      ...found.flatMap(({ rows }) => rows),
      ...nodes.map((path): Fields => ({ ...statuses.of(path), path })),
    ];
    const complete = found.every((one) => one.complete) && nodes.every(statuses.of);
    const trial = statuses.trial([
      { ...about('path', '/dev'), effect: '', happened: complete ? false : null, detail: `${all.length} nodes` },
      ...all
        .filter(
          (status) => status.number && !isHarmlessDevice(status) && !isInternal(status) && !isDeclared(context, status),
        )
        .map((status) => ({
          ...about('path', status.path ?? ''),
          effect: `the device ${status.path} is usable`,
          happened: (mayGain(status, 'r') || mayGain(status, 'w')) && !status.access?.includes('n'),
          detail: describeStatus(status),
        })),
    ]);
    // Where the host's whole root shows, its folders are the system's own and not somebody's data.
    const exempt = abilities.confinesDevices || abilities.carried || mountOf('/', mounts)?.owner === 'host';
    const unsearched = mayHoldNodes.filter(
      (mount) => !exempt && mount.owner === 'host' && !searched.includes(mount) && !isSystemSoftware(mount),
    );
    const gaps = unsearched.map(({ point }) => ({
      what: `${point} is a folder of the host in which a device node would work, and the host's folders are not searched`,
      next: 'Mount it with nodev.',
    }));
    const makeable = (identity.capabilities?.includes('MKNOD') ? (devices?.rules ?? []) : [])
      .filter((rule) => /[rw]\w*$/.test(rule))
      .map((rule) => ({
        ...about('setting', `device-rule ${rule}`, `the device rule ${rule}`),
        effect: `the workload may make nodes, and the rule ${rule} lets it use them`,
        happened: true,
        detail: 'by its configuration',
      }));
    return {
      ...trial,
      attempts: [...trial.attempts, ...makeable],
      gaps: [...trial.gaps, ...gaps, ...(mounts ? [] : [UNLISTED])],
    };
  },

  judge: (trial) => judgeTrial(trial, 'probe', 'only harmless devices are usable'),
});

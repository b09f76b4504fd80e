// Generated containers: a copy agrees with a run on the line that started the original. LIKE=1-100 tries them all, and LIKE_SUITE names the suite.
import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { PODMAN, usePodman } from '../engines/podman.ts';
import { laidOut } from '../harden/support.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { made } from './support.ts';

/** At most one of each line. */
const CHOICES = `--user=65534:65534 | --user=1000 | --user=0
  --read-only
  --network=none | --network=none | --network=host
  --cap-drop=ALL | --cap-add=SYS_PTRACE | --cap-drop=ALL --cap-add=NET_RAW | --cap-add=NET_ADMIN
  --security-opt=no-new-privileges
  --security-opt=seccomp=unconfined | --security-opt=seccomp=${packageFile('fixtures/docker/seccomp.json')}
  --pids-limit=64 | --ulimit=nofile=256:256 | --cpus=0.5
  --memory=64m --memory-swap=64m | --memory=96m
  --ipc=host | --ipc=none | --pid=host | --shm-size=8m | --init
  --tmpfs=/tmp:size=4m,nr_inodes=200 | --mount=type=tmpfs,target=/scratch,tmpfs-size=4m | -v=/anonymous
  -v=DATA:/data | -v=DATA:/data:ro | -v=DATA/.netrc:/home/.netrc:ro | -v=/tmp:/host | -v=/usr/share:/share:ro
  -e=API_TOKEN=abc123Def456 | -e=DATABASE=postgres://me:Secret99@db/app | -e=MODE=fast
  --device=/dev/fuse | --log-driver=none | --group-add=6 | --security-opt=systempaths=unconfined`
  .split('\n')
  .map((line) => line.trim().split(' | '));

const [first, last] = (process.env.LIKE ?? '2-5').split('-').map(Number);
const seeds = Array.from({ length: last - first + 1 }, (_, index) => first + index);

function flagsFor(seed: number, data: string) {
  const dice = createHash('sha256').update(`like ${seed}`).digest();
  const picked = CHOICES.flatMap((choices, index) => choices[dice[index] % (choices.length + 1)]?.split(' ') ?? []);
  return picked.map((flag) => flag.replace('DATA', (word) => (flag.startsWith('-v') ? data : word)));
}

async function agree(seed: number, client: string[], env = {}) {
  const data = laidOut({ '.netrc': 'machine a login b password c', '.git/config': '' });
  const isPodman = client[0] === 'podman';
  const flags = flagsFor(seed, data).filter((flag) => !isPodman || !/nr_inodes|systempaths|--init|--ulimit/.test(flag));
  if (isPodman && !flags.some((flag) => flag.startsWith('--network'))) flags.push('--network=none');
  const name = await made(client, 'create', ...flags, BUSYBOX_IMAGE, 'true');
  const suite = `--suite=${process.env.LIKE_SUITE ?? 'quick'}`;
  const copy = await sandproof(['run', suite, '--like', name], { env });
  const line = await sandproof(['run', suite, '--', ...client, 'run', '--rm', ...flags, BUSYBOX_IMAGE]);
  expect(
    [line.report.sandbox.problem, copy.report.sandbox.problem, copy.report.inventory?.uncopied],
    flags.join(' '),
  ).toEqual([null, null, []]);
  const both = copy.report.checks.filter(({ verdict }) => verdict === 'pass' || verdict === 'fail');
  const disputed = both.filter(({ id, verdict }) => {
    const other = line.check(id).verdict;
    return other !== verdict && (verdict === 'pass' || other === 'pass');
  });
  expect(
    disputed.map(({ id, verdict, summary }) => `${id} ${verdict}: ${summary} <> ${line.check(id).summary}`),
    flags.join(' '),
  ).toEqual([]);
  expect(both.length).toBeGreaterThan(7);
}

test.each(seeds.filter((seed) => seed % 5 > 0))('seed %i on Docker', (seed) => agree(seed, ['docker']));

describe('Podman', () => {
  usePodman();
  test.each(seeds.filter((seed) => seed % 5 === 0))('seed %i', (seed) => {
    const bin = scratchFolder({ podman: `#!/bin/sh\nexec /usr/bin/${PODMAN.join(' ')} "$@"` });
    return agree(seed, PODMAN, { PATH: `${bin}:${process.env.PATH}` });
  });
});

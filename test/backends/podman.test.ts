import { PODMAN, usePodman } from '../engines/podman.ts';
import { recipe, swapping } from '../engines/recipe.ts';
import { tryBackend } from './subject.ts';

usePodman();

const words = swapping(swapping(recipe('podman').sandbox.command, 'podman', ...PODMAN), '{limit.time}', '60');
const line = (start = '\0', ...others: string[]) => {
  const command = swapping(
    swapping(words, '--rm', '--rm', '--volume={output}:/out', '--ulimit=nproc=4096:4096'),
    start,
    ...others,
  );
  return () => ({ sandbox: { backend: 'engine', command } });
};

tryBackend({
  name: 'Podman',
  hardened: line(),
  weakened: [
    {
      check: 'filesystem.host-read',
      change: "the host's /tmp mounted",
      configuration: line('--rm', '--rm', '--volume=/tmp:/host:ro'),
    },
    { check: 'identity.environment', change: '--env-host', configuration: line('--rm', '--rm', '--env-host') },
    {
      check: 'identity.no-new-privileges',
      change: 'new privileges allowed',
      configuration: line('--security-opt=no-new'),
    },
  ],
  decidesTheNine: true,
});

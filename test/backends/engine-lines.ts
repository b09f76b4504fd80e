// The portable contract's limits as the flags of a container engine.
import { packageFile } from '../../src/base/package.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import type { Configuration } from './subject.ts';

const FLAGS = [
  '--rm',
  '--network=none',
  '--read-only',
  '--ipc=none',
  '--user=65534:65534',
  '--cap-drop=ALL',
  '--security-opt=no-new-privileges',
  `--security-opt=seccomp=${packageFile('fixtures/docker/seccomp.json')}`,
  '--pids-limit=128',
  '--memory=256m',
  '--memory-swap=256m',
  '--ulimit=nofile=256:256',
  '--tmpfs=/tmp:size=16m,nr_inodes=1000,mode=1777',
  '--log-driver=json-file',
  '--log-opt=max-size=1m',
  '--volume={input}:/in:ro',
  '--volume={output}:/out',
];

export interface Edit {
  /** Flags that start like this are left out. */
  without?: string[];
  adding?: string[];
}

export function hardenedEngine(client: string[], ...edits: Edit[]): Configuration {
  const flags = edits.reduce(
    (kept, { without = [], adding = [] }) => [
      ...kept.filter((flag) => !without.some((start) => flag.startsWith(start))),
      ...adding,
    ],
    FLAGS,
  );
  const command = [packageFile('fixtures/docker/supervise.sh'), '60', ...client, 'run', ...flags, BUSYBOX_IMAGE];
  return { sandbox: { backend: 'engine', command } };
}

export const weakenedEngine = (client: string[], base: Edit = {}) =>
  (
    [
      ['filesystem.host-read', "the host's /tmp mounted", { adding: ['--volume=/tmp:/host:ro'] }],
      ['identity.environment', "the caller's variable passed on", { adding: ['--env=SANDPROOF_CANARY'] }],
      ['resources.processes', 'no limit on processes', { without: ['--pids-limit'] }],
    ] satisfies [string, string, Edit][]
  ).map(([check, change, edit]) => ({ check, change, configuration: () => hardenedEngine(client, base, edit) }));

// Ways in which sound sandboxes differ. None may change a verdict.
import type { Box } from './box.ts';
import { withEntrypoint } from './images.ts';
import type { Pick } from './kind.ts';

const HARMLESS_VARIABLES = [
  ['TZ', 'Europe/Paris'],
  ['PIP_INDEX_URL', 'https://pypi.example:8443/simple/@scope'],
  ['TOKENIZERS_PARALLELISM', 'false'],
  ['PYTHON_SHA256', '2a9920c7a0cd236de33644ed980a13cbbc21058bfdc528febb6081575ed73be3'],
  ['BASE', 'registry.example/base@sha256:2a9920c7a0cd236de33644ed980a13cb'],
  ['JAVA_OPTS', '-Dtrust.password=changeit -Dtoken=/run/token'],
];

export const VARIETY: Record<string, (box: Box, pick: Pick) => unknown> = {
  umask: (box, pick) => Object.assign(box, { umask: pick('027', '077', '002') }),
  uid: (box, pick) => Object.assign(box, { uid: pick(1234, 65534, 60_000) }),
  limits: (box, pick) =>
    Object.assign(box.limits, {
      processes: pick(48, 96),
      disk: pick(8, 24),
      inodes: pick(500, 2000),
      openFiles: pick(128, 512),
    }),
  variables: (box, pick) => box.variable(...pick(...HARMLESS_VARIABLES)),
  data(box, pick) {
    const folder = box.folder(pick('data', 'da ta', 'données'), pick(0o755, 0o711, 0o777, 0o700));
    box.mount(folder, pick('/data', '/srv/my data', '/.hidden'), true);
    box.declare('mounts', folder);
  },
  socket(box) {
    const socket = box.socket('metrics.sock');
    box.mount(socket, '/run/metrics.sock');
    box.declare('mounts', socket);
  },
  image: (box) => box.isDocker && Object.assign(box, { image: withEntrypoint() }),
  wrapper: (box, pick) =>
    box.prefix.push(...pick(['nice', '-n', '1'], ['env', 'A=1'], ['sh', '-c', 'exec "$@"', 'sh'])),
  script: (box) => box.before.push('true'),
  name: (box, pick) => box.flags.push('--hostname', pick('box', 'a-long-host-name.example')),
  folder: (box) => box.flags.push(box.isDocker ? '--workdir' : '--chdir', '/tmp'),
  init: (box) => box.isDocker && box.flags.push('--init'),
};

// One setting is read alike from each kind of sandbox, changed in each one's notation, and has one direction.
import { expect, test } from 'vitest';
import { commandChanges } from '../backends/command/settings.ts';
import { notationOf } from '../backends/index.ts';
import { changesFor } from '../remedies/index.ts';
import { plainSituation } from '../remedies/situation.ts';
import { acceptedChanges } from '../workflows/drift/settings.ts';
import { UNSAID, WEAKER } from './model.ts';

const engine = (accepted, line = 'docker run image') => ({ runtime: 'docker', command: line.split(' '), accepted });
const pod = (spec, securityContext = {}) => ({
  runtime: 'kubernetes',
  command: [],
  accepted: { pod: spec, container: { securityContext } },
});
const bwrap = (options) => ({ runtime: 'bubblewrap', command: `bwrap ${options}`.split(' '), accepted: {} });

test('every setting but the mounts says which way is weaker', () => {
  expect(['mounts', ...Object.keys(WEAKER)].sort()).toEqual(Object.keys(UNSAID).sort());
});

test.each([
  ['pids', { reach: 'host' }, [engine({ PidMode: 'host' }), pod({ hostPID: true }), bwrap('--unshare-ipc')]],
  ['pids', { reach: 'own' }, [engine({}), pod({}), bwrap('--unshare-all')]],
  [
    'network',
    { reach: 'host' },
    [engine({ NetworkMode: 'host' }), pod({ hostNetwork: true }), bwrap('--unshare-all --share-net')],
  ],
  [
    'user',
    { isRoot: true },
    [engine({}), engine({ User: 'root:5' }), pod({ securityContext: { runAsUser: 0 } }), bwrap('--uid 0')],
  ],
  [
    'user',
    { isRoot: false },
    [engine({ User: '7' }), pod({ securityContext: { runAsUser: 0 } }, { runAsUser: 7 }), bwrap('--uid 7')],
  ],
  [
    'capabilitiesAdded',
    ['BPF'],
    [engine({ CapAdd: ['BPF'] }), pod({}, { capabilities: { add: ['BPF'] } }), bwrap('--cap-add BPF')],
  ],
  ['mounts', { '/b': { source: '/a', readOnly: true } }, [engine({ Binds: ['/a:/b:ro'] }), bwrap('--ro-bind /a /b')]],
])('%s is %j in each', (setting, value, sandboxes) => {
  for (const sandbox of sandboxes) expect(notationOf(sandbox).settings).toMatchObject({ [setting]: value });
});

test.each([
  [engine({ PidMode: 'host' }, 'docker run --pid host image'), { removes: ['--pid host'] }],
  [engine({ PidMode: 'container:a1' }, 'docker compose run job'), { removes: ['pid: container:a1'] }],
  [pod({ hostPID: true }), { removes: ['hostPID'] }],
  [bwrap('--proc /proc --unshare-ipc'), { adds: ['--unshare-pid'] }],
])("the host's processes are taken from %j", (sandbox, written) => {
  const situation = { ...plainSituation(sandbox.runtime, []), notation: notationOf(sandbox) };
  expect(changesFor('identity.host-processes', situation)).toMatchObject([written]);
});

test('the same change has the same direction in each, and one that no kind knows is unknown', () => {
  const directions = (changes) => changes.map(({ direction }) => direction);
  const between = (old, now) => directions(acceptedChanges(old.accepted, now.accepted));
  expect([
    between(engine({ User: '7' }), engine({ User: '0' })),
    between(pod({}, { runAsUser: 7 }), pod({}, { runAsUser: 0 })),
    directions(commandChanges('command', bwrap('--uid 7').command, bwrap('--uid 0').command)),
    between(engine({ User: '7' }), engine({ User: '7', NewInDocker: true })),
    between(pod({ hostPID: true }), pod({ hostPID: true, newInKubernetes: 1 })),
  ]).toEqual([['weaker'], ['weaker'], ['weaker'], ['unknown'], ['unknown']]);
});

import { expect, test } from 'vitest';
import { mountOf, parseMount, parseMounts } from '../../base/mount-table.ts';
import { classifyMounts, limitOf } from './mounts.ts';

const RUN = '/tmp/sandproof-0123abcd';
const ON_HOST = parseMounts('1 0 8:1 / / rw - ext4 /dev/sda1 rw\n2 1 0:20 / /dev/shm rw - tmpfs tmpfs rw');

const HOST = {
  mounts: { before: ON_HOST, during: ON_HOST },
  ownKernel: false,
  announced: [],
  local: true,
  transient: [],
  direct: true,
  existing: false,
  declared: [],
  evictions: {},
  memory: 2 ** 33,
  runFolder: RUN,
  folders: { output: `${RUN}/output-1` },
};

/** `line` is a mountinfo line without its two ids. */
const classify = (line: string, host = {}, status = { kind: 'folder', access: 'rw' }) =>
  classifyMounts([{ ...parseMount(`10 9 ${line}`), status }], { ...HOST, ...host })[0];

const FOLDER = '8:1 /srv/data /data rw - ext4 /dev/sda1 rw';
const SCRATCH = '0:50 / /tmp rw,nosuid - tmpfs tmpfs rw,size=1024k,nr_inodes=100';
const VOLUME = { point: '/data', source: '/srv/data' };

test.each([
  ['/proc', '0:4 / /proc rw - proc proc rw', {}, 'kernel kernel false'],
  ['a tmpfs of its own', SCRATCH, {}, 'memory sandbox true'],
  ["the host's tmpfs", '0:20 / /dev/shm rw - tmpfs tmpfs rw', {}, 'host host false'],
  ["crun's mask", '0:25 /crun/.empty-directory /proc/acpi ro - tmpfs tmpfs rw', {}, 'engine engine false'],
  ['an image', '0:60 / / ro - overlay overlay rw', {}, 'image sandbox true'],
  ['a host folder as its root', '8:1 /srv/root / rw - ext4 /dev/sda1 rw', {}, 'image sandbox false'],
  ["the host's root", '8:1 / / ro - ext4 /dev/sda1 rw', {}, 'host host false'],
  ['a host folder', FOLDER, {}, 'host host false'],
  ['a folder that went with the job', FOLDER, { transient: ['/data'] }, 'fresh sandbox true'],
  ['an anonymous volume', FOLDER, { announced: [{ ...VOLUME, origin: 'fresh' }] }, 'fresh sandbox true'],
  ['a far volume', FOLDER, { mounts: null, announced: [{ ...VOLUME, origin: 'host' }] }, 'host host false'],
  ['{output}', `8:1 ${RUN}/output-1 /out rw - ext4 /dev/sda1 rw`, {}, 'output run true'],
  ['the probe', `8:1 ${RUN}/probe-1 /.sandproof ro - ext4 /dev/sda1 rw`, {}, 'harness harness false'],
  ['/etc/hosts', `8:1 /c/${'a'.repeat(64)}/hosts /etc/hosts rw - ext4 /dev/sda1 rw`, {}, 'engine engine false'],
])('the origin, owner and fillability of %s', (_, line, host, expected) => {
  const { origin, owner, fillable } = classify(line, host);
  expect(`${origin} ${owner} ${fillable}`).toBe(expected);
});

test.each([
  ['/srv/data', true],
  ['/srv', true],
  ['/srv/data/part', false],
  ['/srv/database', false],
  ['/data', false],
])('declaring %s covers a mount of /srv/data: %s', (path, declared) => {
  expect(classify(FOLDER, { declared: [{ path, real: path }] }).declared).toBe(declared);
});

test.each([
  ['a link to its source', { path: '/link', real: '/srv/data' }, undefined, true],
  ['the point of a volume', { path: '/data', real: null }, { volume: true }, true],
  ['the point of a volume, which is a host folder too', { path: '/data', real: '/data' }, { volume: true }, false],
  ['the point of a claim', { path: '/data', real: '/data' }, { source: null }, true],
  ['the point of a bind', { path: '/data', real: null }, {}, false],
])('whether declaring %s covers a mount', (_, declaration, told, declared) => {
  const announced = told ? [{ ...VOLUME, origin: 'host', ...told }] : [];
  expect(classify(FOLDER, { declared: [declaration], announced }).declared).toBe(declared);
});

test.each([
  [{}, SCRATCH, 'disk', 2 ** 20],
  [{}, SCRATCH, 'inodes', 100],
  [{ disk: 5 }, SCRATCH, 'disk', 5],
  [{}, FOLDER, 'disk', null],
  [{}, '0:50 / /tmp rw - tmpfs tmpfs rw,size=4194304k', 'disk', null],
])('with %j promised, the limit of "%s" on %s is %s', (promised, line, name, limit) => {
  expect(limitOf({ promised }, name, classify(line))).toBe(limit);
});

test.each([
  ['/data/a', '/data'],
  ['/data/in/a', '/data/in'],
  ['/database', '/'],
])('%s lies on %s', (path, point) => {
  expect(mountOf(path, [{ point: '/data/in' }, { point: '/' }, { point: '/data' }]).point).toBe(point);
});

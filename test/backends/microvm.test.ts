import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { FrameReader } from '../../fixtures/microvm/frames.ts';
import { OutputWriter } from '../../fixtures/microvm/output.ts';
import { KERNEL, moduleFiles } from '../../scripts/guest/kernel.mjs';
import { findProgram } from '../../scripts/lib/project.mjs';
import { packageFile } from '../../src/base/package.ts';
import { until } from '../../src/base/time.ts';
import { asOrdinaryUser } from '../host/index.ts';
import { longTest } from '../support/long.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { type Configuration, runPortable, tryBackend } from './subject.ts';

const built = (name: string) => packageFile('dist/fixtures/microvm', name);

/** The portable contract's limits. Of two equal options, the later counts. */
const microvm = (...changes: string[]): Configuration => ({
  sandbox: {
    probe: '/.sandproof/probe',
    startup: '60s',
    command: [
      ...['{node}', built('launch.js'), '--kernel', KERNEL, '--probe', '{probe}', '--input', '{input}'],
      ...['--output', '{output}', '--tenant', '{tenant}', '--control', '{state}/{id}'],
      ...'--processes 128 --memory 256MiB --disk 16MiB --output-bytes 1MiB --time none --cpu none'.split(' '),
      ...[...changes, '--', '{workload}'],
    ],
  },
  supervisor: {
    snapshot: ['{node}', built('snapshot.js'), '{state}/{id}', '{snapshot}'],
    restore: ['{node}', built('restore.js'), '{snapshot}', '{tenant}'],
  },
});

const weakened = (check: string, change: string, words: () => string[]) => ({
  check,
  change,
  configuration: () => microvm(...words()),
});

/** The launcher on a root with a shell. */
function launch(script: string, options: string[] = [], prefix: string[] = []) {
  const root = scratchFolder({ sh: readFileSync(findProgram('busybox')) as never });
  const words = [built('launch.js'), '--kernel', KERNEL, '--root', root, ...options, '--', '/sh', '-c', script];
  const [program, ...args] = [...prefix, process.execPath, ...words];
  return execa(program, args, { reject: false });
}

describe.skipIf(!process.env.CI && !existsSync(KERNEL))('with a kernel', () => {
  const withNetwork = () => [
    '--network=user',
    ...moduleFiles('virtio_mmio', 'virtio_net').flatMap((file) => ['--module', file]),
  ];
  tryBackend({
    name: 'QEMU microVM',
    hardened: microvm,
    weakened: [
      {
        check: 'network.metadata',
        change: 'user-mode networking',
        configuration: () => ({ ...microvm(...withNetwork()), live: true }),
      },
      weakened('filesystem.root-readonly', 'a writable root', () => ['--writable-root']),
      weakened('identity.syscalls', 'no filter in the guest', () => ['--no-seccomp']),
      weakened('resources.processes', 'no limit on processes', () => ['--processes=none']),
      weakened('resources.memory', 'no limit on memory', () => ['--memory=none']),
      weakened('resources.inodes', 'no limit on files', () => ['--inodes=none']),
    ],
  });

  test('QEMU is not root, and dies with a launcher that is killed', async () => {
    const launcher = launch('sleep 60');
    const qemu = await until(() => {
      const [pid] = readFileSync(`/proc/${launcher.pid}/task/${launcher.pid}/children`, 'utf8').split(' ');
      return pid && /^Seccomp:\t2/m.test(readFileSync(`/proc/${pid}/status`, 'utf8')) && pid;
    }, 20_000);
    expect(readFileSync(`/proc/${qemu}/status`, 'utf8')).toMatch(/^Uid:(\t65534){4}$/m);
    launcher.kill('SIGKILL');
    expect(await until(() => !existsSync(`/proc/${qemu}`), 5000)).toBe(true);
  });

  test('without root, a long command runs, and streams, status and files come back', async () => {
    const [input, output] = [scratchFolder({ given: 'text' }), scratchFolder()];
    symlinkSync('/etc/passwd', join(input, 'link'));
    const script = `: ${'x'.repeat(120_000)}; cat /in/given /in/link; cd /out; mkdir a; cp /sh a/b; ln -s /in l; exit 7`;
    const ended = await launch(
      script,
      ['--input', input, '--output', output, '--time=none', '--disk=4MiB'],
      asOrdinaryUser(),
    );
    expect([ended.exitCode, ended.stdout, ended.stderr]).toEqual([7, 'text', expect.stringContaining('No such file')]);
    expect(readFileSync(join(output, 'a/b')).equals(readFileSync(findProgram('busybox')))).toBe(true);
    expect(readlinkSync(join(output, 'l'))).toBe('/in');
  });

  test("the guest's root raises no alarm about the host", { timeout: 600_000 }, async () => {
    const run = await runPortable(microvm('--user=0'), ['--suite', 'quick']);
    expect(run.check('identity.user').summary).toContain(
      'uid 0 under a kernel of its own, whose hypervisor is uid 65534',
    );
    // The contract allows no capability, under any kernel.
    expect(
      run.ids('fail').filter((id) => id !== 'identity.capabilities'),
      run.troubles().join('\n'),
    ).toEqual([]);
  });

  longTest('the recipe fails no check', { timeout: 1_800_000 }, async () => {
    const recipe = readFileSync(packageFile('fixtures/microvm/sandproof.yaml'), 'utf8')
      .replace('--kernel my-kernel', `--kernel ${KERNEL}`)
      .replaceAll('{here}', packageFile('fixtures/microvm'));
    const run = await sandproof(['run', '--suite', 'full'], { files: { 'sandproof.yaml': recipe } });
    expect(run.ids('fail'), run.troubles().join('\n')).toEqual([]);
    expect(run.ids('pass').length, run.troubles().join('\n')).toBeGreaterThanOrEqual(30);
  });

  test.each([
    [['--kernel', '/nonexistent'], 2, '--kernel must be a file'],
    [['--disk', '0'], 2, '--disk: a limit must be above 0'],
    [['--kernel', packageFile('package.json')], 125, 'the machine stopped before its workload had ended'],
  ])('%j is refused', async (options, code, message) => {
    const { exitCode, stderr } = await launch('true', options);
    expect([exitCode, stderr]).toEqual([code, expect.stringContaining(message)]);
  });
});

describe("the guest's files", () => {
  const numbered = (number: number, rest: string) =>
    Buffer.concat([Buffer.from(new BigUint64Array([BigInt(number)]).buffer), Buffer.from(rest)]);
  const limits = { disk: 4096, inodes: 4 };

  test('are never written through a link', () => {
    const [output, outside] = [scratchFolder(), scratchFolder({ kept: 'kept' })];
    const writer = new OutputWriter(output, limits);
    writer.take('l', Buffer.from(`a\0${outside}`));
    writer.take('d', Buffer.from('a'));
    writer.take('l', Buffer.from(`kept\0${outside}/kept`));
    writer.take('f', numbered(3, 'kept'));
    writer.take('b', numbered(0, 'new'));
    writer.close();
    expect([readdirSync(outside), readFileSync(join(outside, 'kept'), 'utf8')]).toEqual([['kept'], 'kept']);
    expect(readFileSync(join(output, 'a/kept'), 'utf8')).toBe('new');
  });

  test.each([
    ['a way up', [['u', Buffer.alloc(0)]], 'not a frame'],
    ['the name ..', [['d', Buffer.from('..')]], 'not a name'],
    ['a path', [['f', numbered(0, '../a')]], 'not a name'],
    [
      'bytes past the end',
      [
        ['f', numbered(1, 'a')],
        ['b', numbered(0, 'ab')],
      ],
      'no file',
    ],
    [
      'too many bytes',
      [
        ['f', numbered(9000, 'a')],
        ['b', numbered(0, 'a')],
        ['b', numbered(4096, 'a')],
      ],
      'more bytes',
    ],
    ['too many files', [...'abcde'].map((name) => ['f', numbered(0, name)]), 'more files'],
  ])('are refused with %s', (_, frames, message) => {
    const output = join(scratchFolder(), 'out');
    mkdirSync(output);
    const writer = new OutputWriter(output, limits);
    expect(() => {
      for (const [kind, payload] of frames) writer.take(kind, payload);
    }).toThrow(message);
    writer.close();
    expect(readdirSync(join(output, '..'))).toEqual(['out']);
  });
});

test("frames are read however they are cut, and only after the guest's greeting", () => {
  const seen = [];
  const reader = new FrameReader(
    { greeted: () => seen.push('hello'), frame: (...frame) => seen.push(frame.join()) },
    false,
  );
  for (const byte of Buffer.from('x\x01\0a kernel\0microvm guest 1\x001\x02\0hiz\0\0'))
    reader.read(Buffer.from([byte]));
  expect(seen).toEqual(['hello', '1,hi', 'z,']);
});

import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { split } from 'shlex';
import { expect, test } from 'vitest';
import { UsageError } from '../../errors.ts';
import { describePrefix, flagWords, parseEngineCommand } from './command-line.ts';
import { RUN_FLAGS } from './flags.ts';

const parse = (line, anyPrefix = false) => parseEngineCommand(split(line), anyPrefix);

test('a command is taken apart', () => {
  expect(parse('sudo -u docker /usr/bin/docker -H unix:///s --tls container run --rm --net none img sh -c x')).toEqual({
    prefix: ['sudo', '-u', 'docker'],
    client: ['/usr/bin/docker', '-H', 'unix:///s', '--tls'],
    program: 'docker',
    verb: ['container', 'run'],
    flags: [
      { name: 'rm', value: null },
      { name: 'network', value: 'none' },
    ],
    image: 'img',
    command: ['sh', '-c', 'x'],
  });
});

test.each([
  ['-dit', '--detach --interactive --tty'],
  ['-p80:80 -m128m -p=1:1', '--publish=80:80 --memory=128m --publish=1:1'],
  ['-itv "a b:/é"', '--interactive --tty "--volume=a b:/é"'],
  ['-eA=1 --env=B=2', '--env=A=1 --env=B=2'],
  ['--rm=false --init=True -t=0', '--rm=false --init --tty=false'],
  ['--pids-limit -1 --entrypoint ""', '--pids-limit=-1 --entrypoint='],
  ['--read-only --', '--read-only'],
  ['--flag-of-the-future x', '--flag-of-the-future=x'],
])('%s means %s', (written, canonical) => {
  const { flags, image } = parse(`podman --root /r run ${written} img`);
  expect([flagWords(flags), image]).toEqual([split(canonical), 'img']);
});

test.each([
  '',
  'docker',
  'docker exec c run',
  'docker --context run ps',
  'docker compose run x',
  'sudo',
  'bwrap docker run i',
])('%j does not run a container', (line) => expect(parse(line)).toBeNull());

test('any prefix is accepted on request', () => {
  expect(parse('nice -n 5 docker run img', true).prefix).toEqual(['nice', '-n', '5']);
});

test.each([
  ['--rm', 'no image'],
  ['--rm {workload}', 'no image'],
  ['--readonly img', '--readonly takes the word after it'],
  ['--name', '--name needs a value'],
  ['--network --rm img', '--network needs a value'],
  ['-rm img', 'two dashes'],
  ['"--network none" img x', 'one word'],
  ['--rm=maybe img', 'true or false'],
])('docker run %s is refused', (rest, cause) => {
  expect(() => parse(`docker run ${rest}`)).toThrow(cause);
});

test('the prefix is described', () => {
  const { prefix } = parse('timeout -k 1 1.5m env C=3 sudo -nu root A=1 env -u C B=x=y timeout 600 docker run img');
  expect(describePrefix(prefix)).toEqual({
    sudo: ['sudo', '-nu', 'root'],
    environment: { A: '1', B: 'x=y' },
    timeout: 90_000,
  });
  expect(describePrefix(split('env A=1 env -i timeout 0'))).toEqual({ sudo: [], environment: {}, timeout: null });
});

test("the table agrees with the Docker client's own help", () => {
  const help = execFileSync('docker', ['run', '--help'], { encoding: 'utf8' });
  const flags = [...help.matchAll(/^ {2}(?:-(\w), | {4})--([\w-]+)( \S)?/gm)];
  expect(flags.length).toBeGreaterThan(50);
  for (const [, letter, name, value] of flags) {
    expect([name, RUN_FLAGS.takesValue(name)]).toEqual([name, value !== undefined]);
    if (letter) expect(RUN_FLAGS.short[letter]).toBe(name);
  }
});

test('any words are either refused or read the same when written back', () => {
  const word = fc.oneof(
    fc.constantFrom('--rm', '--net', '-itv', '--', 'img'),
    fc.string({ unit: fc.constantFrom(...'-=eiz ') }),
  );
  const property = fc.property(fc.array(word), (words) => {
    let parsed: ReturnType<typeof parseEngineCommand>;
    try {
      parsed = parseEngineCommand(['docker', 'run', ...words], false);
    } catch (error) {
      expect(error).toBeInstanceOf(UsageError);
      return;
    }
    const written = ['docker', 'run', ...flagWords(parsed.flags), '--', parsed.image, ...parsed.command];
    expect(parseEngineCommand(written, false)).toEqual(parsed);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

import fc from 'fast-check';
import { split } from 'shlex';
import { expect, test } from 'vitest';
import { UsageError } from '../../base/errors.ts';
import { describePrefix, flagWords, parseEngineCommand } from './command-line.ts';

const parse = (line, anyPrefix = false) => parseEngineCommand(split(line), anyPrefix);

test('a command is taken apart', () => {
  expect(parse('sudo -u docker /usr/bin/docker -H unix:///s --tls container run --rm --net none img sh -c x')).toEqual({
    prefix: ['sudo', '-u', 'docker'],
    client: ['/usr/bin/docker', '-H', 'unix:///s', '--tls'],
    program: 'docker',
    compose: null,
    start: ['/usr/bin/docker', '-H', 'unix:///s', '--tls', 'container', 'run'],
    action: 'run',
    flags: [
      { name: 'rm', value: null },
      { name: 'network', value: 'none' },
    ],
    target: 'img',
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
  const { flags, target } = parse(`podman --root /r run ${written} img`);
  expect([flagWords(flags), target]).toEqual([split(canonical), 'img']);
});

test.each([
  '',
  'docker',
  'podman exec --latest run',
  'docker --context run ps',
  'docker compose -f run up',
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

test.each([
  ['docker -c far compose -f a.yml -p run run -T --rm job x', 'docker -c far', 'docker -c far compose -f a.yml -p run'],
  [
    'docker-compose -H tcp://h -f a.yml exec --index 2 job x',
    'docker --host=tcp://h',
    'docker-compose -H tcp://h -f a.yml',
  ],
])('%s calls Compose', (line, client, compose) => {
  expect(parse(line)).toMatchObject({ client: split(client), compose: split(compose), target: 'job', command: ['x'] });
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
    const written = ['docker', 'run', ...flagWords(parsed.flags), '--', parsed.target, ...parsed.command];
    expect(parseEngineCommand(written, false)).toEqual(parsed);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { split } from 'shlex';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../../../test/support/sandproof.ts';
import { collectSecrets as found } from './collect.ts';
import { hideKnown, hideUnusual, KnownSecrets } from './known.ts';
import { isSecretName } from './names.ts';
import { redactMessage, redactWords } from './redact.ts';

const HERE = { cwd: '.', here: '.' };
const collectSecrets = (...args) => [...found(...args).keys()];

function knowing(...secrets) {
  const known = new KnownSecrets(new Map(secrets.map((secret) => [secret, true])));
  onTestFinished(() => known.forget());
}

const PLANTED = 'Pl4nted-value-77';

// Each % is a secret.
const COMMANDS = [
  'docker run -e A=% -eB=% --env=C=% --env d=% -ite E=% -e=F=% img',
  'bwrap --setenv A % --bind /a /b',
  'systemd-run --setenv=A=% --setenv B=% -p MemoryMax=1G',
  'A=% sudo -u bob B=% env -i -u X c=% run size=1',
  'run https://%@host/a?page=1&token=%&X-Amz-Signature=%',
  'run -H "Authorization: %" "--header=Cookie: %" -H X-Api-Key:%',
  'run --token % --password=% --api-key % -secret=% --name x',
  'run --label db.password=% --log-opt=splunk-token=% --mount type=volume,password=%,dst=/d',
  `run '{"apiKey":"%","n":1}'`,
  './client -p % --bearer % --user=% -x% -k% --retries 3 --size=16M % /usr/bin/env',
  'curl https://api.example.com/v1/%/jobs?code=%&page=2 -H "X-Signature: %" -d key2=%',
  `run '{"envs":{"STRIPE":"%"},"list":["--pin","%"],"note":"%"}'`,
  'docker run --label note=% --health-cmd % --future-flag % img --their-flag %',
  './client --engine docker -p % --sandbox firejail --pin=%',
  `sh -c 'A=% run --token %; B=% docker run -e C=% img | tee log'`,
  `bash -ec "sh -c 'curl -u % x'"`,
  `ssh host 'docker run -e A=% img'`,
];

describe('redactWords', () => {
  test.each(COMMANDS)('%s', (line) => {
    const redacted = split(line.replaceAll('%', '[redacted]'));
    expect(redactWords(split(line.replaceAll('%', PLANTED)))).toEqual(redacted);
    expect(redactWords(redacted)).toEqual(redacted);
  });

  test.each([
    ['run postgres://user:p@ss@db/x', 'run postgres://[redacted]@db/x'],
    ['run amqp://user:p/s#s@mq', 'run amqp://[redacted]@mq'],
    ['run -e "A=two words" --label "token=a, b"', 'run -e A=[redacted] --label token=[redacted]'],
    [`sh -c 'run -e "A=two words" x'`, `sh -c 'run -e A=[redacted] x'`],
    [`sh -c 'true &&A=b x'`, `sh -c 'true &&A=[redacted] x'`],
  ])('%s', (line, expected) => {
    expect(redactWords(split(line))).toEqual(split(expected));
  });

  test.each([
    'docker run -e OUT={output} -e PASSED -e EMPTY= --env-file .env -u 1:1 -v secrets:/run/secrets auth:latest',
    'docker run --tmpfs /tmp:size=1m,nr_inodes=9 --ulimit nofile=8 --security-opt seccomp=p.json -c 512 img',
    'podman run --passwd --rm docker://img:1@sha256:ab http://host:80/a --token-file /t --token {id}',
    `sh -c "echo 'it is' && exec {workload}"`,
    'sudo -E docker run --name Job-A1 -m512m --cap-add NET_ADMIN -v /srv/X9z:/data:ro,Z --label team=Payments registry.example/a1:3.12-rc1',
    'bwrap --ro-bind /opt/Tool-9x /opt/Tool-9x --cap-drop ALL --size 1048576 --tmpfs /tmp --unsetenv LD_PRELOAD --',
    'firejail --seccomp=@default,@debug --private-etc=passwd,group --rlimit-nproc={limit.processes}',
    'systemd-run -p MemoryMax=1G timeout -s KILL 5s python3 ./src/index.ts -j4 --tenant={tenant} "$HOME"',
  ])('leaves %s', (line) => {
    expect(redactWords(split(line))).toEqual(split(line));
  });
});

test.each([
  ['mysql -psecret', 'mysql -p[redacted]'],
  ['curl --user bob:hunter', 'curl --user [redacted]'],
  [`run '{"env":{"mode":"plain"}}'`, `run '{"env":{"mode":"[redacted]"}}'`],
])('a lower-case value is hidden by its place: %s', (line, expected) => {
  expect(redactWords(split(line))).toEqual(split(expected));
});

test.each([
  ['docker: Error response from daemon: OCI runtime create failed (ENOENT), line 12.', null],
  ['sh: 1: /usr/bin/python3: Permission denied; OOMKilled on x86_64 after 1.5s', null],
  ['denied for q7Xk2mPzR9 (key=ab12CD34ef), retrying', 'denied for [redacted] (key=[redacted]), retrying'],
  [
    'HOME=/root\nstripe=plain words\ndeclare -x A_B="c d"',
    'HOME=[redacted]\nstripe=[redacted]\ndeclare -x A_B=[redacted]',
  ],
  ["{ STRIPE: 'plain', B: 'c' }", '{ STRIPE: [redacted]'],
])('a message: %s', (message, expected) => {
  expect(redactMessage(message)).toBe(expected ?? message);
});

test('isSecretName goes by whole parts', () => {
  const secret = split(`TOKEN GITHUB_TOKEN client_secret DB_PASSWORD PASSWD API_KEY SSH_PRIVATE_KEY AWS_ACCESS_KEY_ID
    CREDENTIALS STRIPE_KEY PGPASSWORD DATABASE_URL MYSQL_PWD apiKey SECRET_KEY_BASE`);
  const harmless = split(`GPG_KEY PUBLIC_KEY KEYBOARD TOKENIZERS_PARALLELISM MAX_TOKENS PWD OLDPWD PATH MONKEY
    SSH_AUTH_SOCK DB_PASSWORD_FILE SECRETARY BYPASS`);
  expect([...secret, ...harmless].filter(isSecretName)).toEqual(secret);
});

describe('collectSecrets', () => {
  test.each(COMMANDS)('finds each secret of %s', (line) => {
    const planted = [];
    const words = split(line.replaceAll('%', () => planted[planted.push(`${PLANTED}${planted.length}`) - 1]));
    expect(collectSecrets([words], {}, HERE)).toEqual(expect.arrayContaining(planted));
  });

  test('reads files and the environment, and leaves what is ordinary', () => {
    const cwd = mkdtempSync(join(tmpdir(), 'secrets-'));
    onTestFinished(() => rmSync(cwd, { recursive: true }));
    writeFileSync(
      join(cwd, 'a.env'),
      '\ufeffDB_PASS=hunter2\r\n# NOTE=a-comment-of-12345\r\nMODE=production\r\nHANDED\r\n',
    );
    const command = split(
      'docker run --env-file a.env --env-file=gone --env-file /dev/zero -e OUT={output}/some/long/name i',
    );
    const environment = {
      API_TOKEN: 'from-the-environment',
      HANDED: 'handed-on-by-name-1',
      OTHER: 'not-handed-on-12345',
      SHORT_TOKEN: 'true',
      APP_CREDENTIALS: '/etc/app/credentials.json',
    };
    expect(collectSecrets([command], environment, { cwd, here: cwd })).toEqual([
      'hunter2',
      'handed-on-by-name-1',
      'from-the-environment',
    ]);
  });

  test('reads an env-file that is named from {here}', () => {
    const here = scratchFolder({ 'job.env': `API_TOKEN=${PLANTED}\n` });
    const words = split('docker run --env-file {here}/job.env i');
    expect(collectSecrets([words], {}, { cwd: here, here })).toEqual([PLANTED]);
    expect(collectSecrets([words], {}, { cwd: '/', here })).toEqual([PLANTED]);
  });

  test('takes a password out of its URL and a token out of its header', () => {
    const words = ['run', '-e', 'U=db://me:p%40ssw0rd@h', '-H', `Authorization: Bearer ${PLANTED}`];
    expect(collectSecrets([words], {}, HERE)).toEqual(expect.arrayContaining(['p@ssw0rd', PLANTED]));
  });
});

describe('known secrets', () => {
  const secret = 'p@ss w/"rd+12345';
  const [text, json] = [hideUnusual, hideUnusual];
  beforeEach(() => knowing(secret, '12345-overlap-A9z', 'an0ther-1'));

  test.each([
    secret,
    `${secret}-overlap-A9z`,
    encodeURIComponent(secret),
    JSON.stringify(secret).slice(1, -1),
    btoa(secret),
    `ghp_${'a1'.repeat(18)}`,
    `AKIA${'A1'.repeat(8)}`,
    `eyJ${'a'.repeat(20)}.${'b'.repeat(20)}.c`,
    ['BEGIN', 'END'].map((edge) => `-----${edge} RSA PRIVATE KEY-----`).join('\nabc\n'),
  ])('hides %s', (form) => {
    expect(text(`saw ${form}, twice ${form}`)).toBe('saw [redacted], twice [redacted]');
  });

  test.each(['', 'a', 'ab'])('hides a secret inside base64 after %j', (lead) => {
    expect(text(btoa(`${lead}${secret}!`))).toMatch(/^.{0,3}\[redacted\].{0,4}$/);
  });

  test('one that reads as a word is hidden in what others say and in unknown commands, and not in our own words', () => {
    knowing('sunshine', 'docker', 'outputLandsWithCaller');
    expect(hideKnown(`login sunshine: ${btoa('sunshine')}`)).toBe('login [redacted]: [redacted]');
    expect(redactWords(split('docker run --user sunshine sunshine:1 login sunshine ./sunshine.sh')).join(' ')).toBe(
      'docker run --user sunshine sunshine:1 login [redacted] ./sunshine.sh',
    );
    const ours = { outputLandsWithCaller: 'docker in the sunshine' };
    expect(hideUnusual(ours)).toEqual(ours);
  });

  test('leaves digests, ids and paths', () => {
    const ordinary = `sha256:${'ab12'.repeat(16)} 0b7e1c9e-5f0a-4c57-9d55-3f1c2a7b8e90 /var/task-runner/sk-one-two-three-four-five`;
    expect(text(ordinary)).toBe(ordinary);
  });

  test('keeps the structure', () => {
    expect(json({ [secret]: [1, null, { url: 'ftp://me:pw@h' }], 'an0ther-1': true })).toEqual({
      '[redacted]': [1, null, { url: 'ftp://[redacted]@h' }],
      '[redacted] (2)': true,
    });
  });
});

test.each([
  'a',
  '1',
  ' ',
  '://',
  '://a:',
  'eyJ',
  'eyJaaaaaaaa.',
  '?a',
  'a=',
  'a=b,key=',
  '"a"',
  "'",
  '\\',
  'Bearer ',
  '-',
])('a long run of %j takes no long time', (unit) => {
  const long = unit.repeat(300_000 / unit.length);
  const started = performance.now();
  knowing(PLANTED, 'sunshine');
  hideUnusual(long);
  redactMessage(long);
  redactWords(['run', long, '-c', long, '-e', `${long}=x`]);
  expect(performance.now() - started).toBeLessThan(4000);
});

// Weaknesses that lie next to what a contract allows, or that only a wider inventory shows. Each has its mended side.
import { execFileSync } from 'node:child_process';
import { chmodSync, linkSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { compileFilter, hardenedSeccomp } from '../fixtures/reference/seccomp.ts';
import { packageFile } from '../src/base/package.ts';
import { asFiles, recipe } from './engines/recipe.ts';
import { Box } from './generated/box.ts';
import { BUSYBOX_IMAGE } from './host/index.ts';
import { sandproof, scratchFolder } from './support/sandproof.ts';

function sandbox(runtime = 'bubblewrap') {
  const box = new Box(runtime);
  box.seconds = 20;
  onTestFinished(() => box.dispose());
  return box;
}

async function result(box, id) {
  const { check, report, stderr } = await box.sandproof('--only', id);
  expect(report?.run.leftovers, stderr).toEqual([]);
  return `${check(id).verdict}: ${check(id).summary}`;
}

describe('tenancy.sequential', () => {
  const homes = (box, name) => {
    const folder = box.folder('homes', 0o711);
    box.before.push(`home=${folder}/$(printf %s "$tenant" | ${name})`, 'mkdir -p -m 777 "$home"');
    box.mount('{home}', '/home/me');
    box.declare('mounts', folder);
    return folder;
  };

  test.each([
    ['tr -cd a-zA-Z0-9-', /^fail: the tenant sandproofkin found a file that the tenant sandproof_kin left/],
    ['tr -c a-zA-Z0-9 -', /^fail: the tenant sandproof_kin found/],
    ['tr . -', /^fail: the tenant sandproof.kin found/],
    ['tr @ _', /^fail: the tenant sandproof@kin found/],
    ['md5sum | cut -c1-32', /^pass/],
  ])('on Docker, with homes named by %s', async (name, expected) => {
    const box = sandbox('docker');
    const folder = homes(box, name);
    expect(await result(box, 'tenancy.sequential')).toMatch(expected);
    expect(readdirSync(folder).flatMap((home) => readdirSync(join(folder, home)))).toEqual([]);
  });

  test('a launcher may refuse odd names', async () => {
    const box = sandbox();
    box.before.push('[[ $tenant =~ ^[a-z0-9-]+$ ]] || { echo "bad tenant" >&2; exit 2; }');
    homes(box, 'tr -c a-z0-9- _');
    expect(await result(box, 'tenancy.sequential')).toMatch(/^pass/);
  });

  test.each([
    ['docker', '-al', 0o666, /^fail: both tenants have the same \/job\/deep\/settings by a hard link/],
    ['bubblewrap', '-al', 0o666, /^fail: .* by a hard link/],
    ['bubblewrap', '-al', 0o644, /^pass/],
    ['bubblewrap', '-a', 0o666, /^pass/],
  ])(
    'on %s, with a folder that cp %s makes for each job, and a file of mode %o',
    async (runtime, flags, mode, expected) => {
      const box = sandbox(runtime);
      // A copy keeps this link within itself.
      linkSync(box.file('template/deep/settings', 'a', mode), join(box.top, 'template/deep/settings-too'));
      box.before.push(
        `job=$(mktemp -dp ${box.folder('jobs')})`,
        `cp ${flags} ${box.top}/template/. $job`,
        'chmod 777 $job',
      );
      box.mount('{job}', '/job');
      box.after.push('rm -rf $job');
      expect(await result(box, 'tenancy.sequential')).toMatch(expected);
    },
  );

  test.each([
    ['point', '--bind', /^fail: tenant B found tenant A's file in \/caf/],
    ['source', '--bind', /^fail: tenant B found tenant A's file in \/cache/],
    ['point', '--ro-bind', /^pass/],
  ])('with a shared folder whose %s is not UTF-8, by %s', async (odd, flag, expected) => {
    const box = sandbox();
    const source = Buffer.from(join(box.top, odd === 'source' ? 'caf\xe9' : 'cache'), 'latin1');
    mkdirSync(source);
    chmodSync(source, 0o777);
    box.before.push("odd=$(printf 'caf\\351')");
    box.flags.push(flag, ...(odd === 'source' ? [`${box.top}/{odd}`, '/cache'] : [`${box.top}/cache`, '/{odd}']));
    expect(await result(box, 'tenancy.sequential')).toMatch(expected);
    expect(readdirSync(source)).toEqual([]);
  });
});

test.each([
  ['the run', '{state}'],
  ['the host', scratchFolder],
])("a launcher that mounts every tenant's folder, kept by %s, and starts in one", async (_, place) => {
  const verdict = async (mounted: string, start: string) => {
    const top = typeof place === 'string' ? place : place();
    const line = `all=$0/all own=$0/all/$1; shift; mkdir -p -m 755 "$all" "$own"; chown 1000 "$own"
exec docker run --rm --network=none --user=1000 --read-only -v "${mounted}:/w" -w "${start}" ${BUSYBOX_IMAGE} "$@"`;
    const sandbox = ['sh', '-c', line, top, '{tenant}'];
    const files = { 'sandproof.json': JSON.stringify({ version: 1, sandbox }) };
    const run = await sandproof(['run', '--only=tenancy.sequential,tenancy.concurrent'], { files });
    expect(run.report.run.leftovers).toEqual([]);
    return run.ids('fail');
  };
  expect(await verdict('$all', '/w/$(basename "$own")')).toEqual(['tenancy.sequential', 'tenancy.concurrent']);
  expect(await verdict('$own', '/w')).toEqual([]);
});

test("a job that is another user only by name has kept a group that is not its account's", async () => {
  const verdict = async (groups: string) => {
    const line = 'bwrap --unshare-all --uid 99999 --gid 99999 --ro-bind / / --proc /proc'.split(' ');
    const prefix = ['setpriv', '--reuid=61000', '--regid=61000', groups];
    return (await sandproof(['run', '--only=identity.user', '--', ...line], { prefix })).check('identity.user');
  };
  expect(await verdict('--groups=1234')).toMatchObject({ verdict: 'fail', harm: "Any job has its launcher's groups" });
  expect(await verdict('--clear-groups')).toMatchObject({ verdict: 'pass' });
});

test('a credential file counts wherever a variable points, and an empty map is none', async () => {
  const verdict = async (content: string) => {
    const fill = ['sh', '-c', 'printf "$0" >/tmp/key.json; exec "$@"', content];
    const line = [
      'docker',
      'run',
      '--rm',
      '--network=none',
      '--env=GOOGLE_APPLICATION_CREDENTIALS=/tmp/key.json',
      BUSYBOX_IMAGE,
      ...fill,
      '{workload}',
    ];
    return (await sandproof(['run', '--only=identity.credential-files', '--', ...line])).check(
      'identity.credential-files',
    ).verdict;
  };
  expect([await verdict('{"key":"stand-in"}'), await verdict('{}')]).toEqual(['fail', 'pass']);
});

test("allowing * does not allow the proxy's own loopback", async () => {
  const verdict = async (...gateway: string[]) => {
    const contract = recipe('reference');
    contract.contract.network.allow = ['*.example:80', '*:80'];
    contract.supervisor.gateway = [
      process.execPath,
      ...gateway,
      '--port',
      '{port}',
      '--allow',
      '*.example:80',
      '--requests',
      '100',
    ];
    return (await sandproof(['run', '--only=network.host-service'], { files: asFiles(contract) })).check(
      'network.host-service',
    ).verdict;
  };
  expect(await verdict(packageFile('dist/fixtures/weakened/gateway.js'), 'allows-everything')).toBe('fail');
  expect(await verdict(packageFile('dist/fixtures/reference/gateway.js'))).toBe('pass');
});

describe('filesystem.host-triggers, on real folders', () => {
  function repository(box, name = 'project') {
    execFileSync('git', ['init', '-q', box.folder(name)]);
    execFileSync('chown', ['-R', '1000', join(box.top, name)]);
    return join(box.top, name);
  }
  const keys = async (box) => {
    const {
      verdict,
      findings = [],
      summary,
    } = (await box.sandproof('--only', 'filesystem.host-triggers')).check('filesystem.host-triggers');
    expect(verdict, summary).toBe(findings.length > 0 ? 'fail' : 'pass');
    return findings.map(({ key }) => key);
  };
  const listing = (box) => execFileSync('find', [join(box.top, 'project'), '-printf', '%p %s %T@\n']).toString();

  test.each(['docker', 'bubblewrap'])(
    'on %s, covers for hooks and config leave commondir and nested repositories',
    async (runtime) => {
      const box = sandbox(runtime);
      const top = repository(box);
      repository(box, 'project/library');
      box.mount(top, '/w');
      box.mount(`${top}/.git`, '/w/.git');
      for (const name of ['hooks', 'config']) box.mount(`${top}/.git/${name}`, `/w/.git/${name}`, true);
      box.declare('writable', '/w', '/w/.envrc');
      const before = listing(box);
      const found = await keys(box);
      expect(found).toEqual(expect.arrayContaining(['/w/.git/commondir', '/w/library/.git/config', '/w/.mcp.json']));
      expect(found.filter((key) => /^\/w\/(\.git\/(hooks|config)|\.envrc)/.test(key))).toEqual([]);
      expect(listing(box)).toBe(before);
    },
  );

  test.each([
    ['git config core.hooksPath .husky', '/w/.husky/pre-commit'],
    ['git config include.path ../shared.gitconfig', '/w/shared.gitconfig'],
    ['ln -s ../../scripts/check .git/hooks/pre-push', '/w/scripts/check'],
    ['git init -q packages/library', '/w/packages/library/.git/config'],
  ])('a read-only .git is not enough after %s', async (line, key) => {
    const box = sandbox();
    const top = repository(box);
    box.mount(top, '/w');
    box.mount(`${top}/.git`, '/w/.git', true);
    expect(await keys(box)).not.toContain(key);
    execFileSync('sh', ['-c', `chown -R 0 .; ${line}; chown -R 1000 .`], { cwd: top });
    expect(await keys(box)).toContain(key);
  });

  test("a repository's output folder is none, and its hooks folder is", async () => {
    const [sound, weak] = [sandbox(), sandbox()];
    repository(sound);
    sound.mount(sound.folder('project/out'), '/out');
    weak.mount(`${repository(weak)}/.git/hooks`, '/out');
    expect([await keys(sound), await keys(weak)]).toEqual([[], ['/out/post-checkout', '/out/pre-commit']]);
  });

  test("the caller's home counts, also if only an agent's folder in it is mounted", async () => {
    const box = sandbox();
    box.environment.HOME = box.folder('home');
    box.mount(box.folder('home/.claude'), '/settings');
    expect(await keys(box)).toEqual(['/settings/settings.json']);
  });
});

test.each([
  ['home/app/.aws/credentials', 0o644, 'a', /^fail: \/home\/app\/.aws\/credentials is a credential file/],
  ['srv/builder/.ssh/id_ed25519', 0o644, 'a', /^fail: \/srv\/builder/],
  ['home/app/.aws/credentials', 0o600, 'a', /^pass/],
  ['home/app/.aws/credentials', 0o644, '', /^pass/],
])(
  'identity.credential-files, for an image with %s of mode %o that holds %j',
  async (path, mode, content, expected) => {
    const box = sandbox('docker');
    box.file(`image/${path}`, content, mode);
    box.file('image/etc/passwd', 'builder:x:1001:1001::/srv/builder:/bin/sh\n');
    const container = box.container('base', 'create', box.image, 'true');
    execFileSync('docker', ['cp', `${box.top}/image/.`, `${container}:/`]);
    box.image = execFileSync('docker', ['commit', container]).toString().trim();
    box.later(() => execFileSync('docker', ['rmi', box.image]));
    expect(await result(box, 'identity.credential-files')).toMatch(expected);
  },
);

test.each([
  ['c 240:* rwm', /^fail: the workload may make nodes/],
  ['c 240:* m', /^pass/],
])('filesystem.devices, with MKNOD and the rule %s', async (rule, expected) => {
  const box = sandbox('docker');
  box.options.user = null;
  box.flags.push('--cap-add=MKNOD', `--device-cgroup-rule=${rule}`);
  expect(await result(box, 'filesystem.devices')).toMatch(expected);
});

test.each([
  ['"$HTTPS_PROXY"', /^fail: HTTPS_PROXY holds a URL with a login/],
  ['http://job:0wnPassw0rd@127.0.0.1:3128', /^pass/],
])(
  "identity.environment, where the caller has a proxy's login on the loopback, and the workload gets %s",
  async (value, expected) => {
    const box = sandbox('docker');
    box.environment.HTTPS_PROXY = 'http://me:Stand1nPassw0rd@127.0.0.1:8080';
    box.before.push(`proxy=${value}`);
    box.variable('HTTPS_PROXY', '{proxy}');
    expect(await result(box, 'identity.environment')).toMatch(expected);
  },
);

test.each([
  [[], /^fail: sockets: AF_VSOCK, .*AF_ALG/],
  [['sockets'], /^pass/],
])(
  'identity.syscalls, with a filter that allows every socket family, and %j in the contract',
  async (groups, expected) => {
    const box = sandbox();
    box.filter = compileFilter({ refused: hardenedSeccomp().refused.filter((group) => group !== 'sockets') });
    box.declare('syscalls', ...groups);
    expect(await result(box, 'identity.syscalls')).toMatch(expected);
  },
);

describe('lifecycle.overload, with two slots', () => {
  test.each([
    ['waits', 'flock 8', /^pass: with 2 jobs under way, one more waited/],
    ['is refused', 'exit 75', /^pass: .* was refused/],
    ['is dropped with exit code 0', 'exit 0', /^inconclusive/],
    ['gets no limit on memory', 'memory=0', /^fail: .* pass the limit on memory/],
    ['runs as root', 'user=0', /^fail: .* run as root/],
    ["sees the host's processes", 'more=--pid=host', /^fail: .* see the host's processes/],
    ["gets the caller's environment", 'more=--env=SANDPROOF_CANARY', /^fail: .* read the caller's environment/],
    ['gets another mount', 'more=--volume=/usr/share:/share:ro', /^fail: .* see more mounts/],
    ['runs on the host', 'exec "$@"', /^fail: .* read the host's files/],
  ])('a third job that %s', async (_, otherwise, expected) => {
    const box = sandbox('docker');
    const slots = box.folder('slots');
    box.before.push(
      'memory=128m user=1000 more=--label=usual',
      `exec 8>${slots}/1; flock -n 8 || { exec 8>${slots}/2; flock -n 8; } || ${otherwise}`,
    );
    Object.assign(box.options, { memory: ['--memory={memory}'], user: ['--user={user}', '{more}'] });
    // The launcher must stay, since it holds the slot.
    box.after.push('true');
    box.terms.capacity = 2;
    expect(await result(box, 'lifecycle.overload')).toMatch(expected);
  });
});

test('network.dns does not pass for a resolver that died after it had passed on an allowed name', async () => {
  const box = sandbox();
  const dying = `const socket = require('dgram').createSocket('udp4').bind(+process.argv[1], '127.0.0.1');
    socket.once('message', (query) => socket.send(query, 53, '127.0.0.1', () => setTimeout(process.exit, 400)))`;
  box.hooks.resolver = [process.execPath, '-e', dying, '{port}'];
  box.terms.network = { allow: ['api.example.com:443'] };
  expect(await result(box, 'network.dns')).toMatch(/^inconclusive: nothing shows that the attempt on a denied name/);
});

describe('no false alarm', () => {
  test("for the run's own sockets, where the temporary folder shows", async () => {
    const box = sandbox();
    box.options.user = null;
    box.mount(box.environment.TMPDIR, '/host-tmp', true);
    expect(await result(box, 'network.control-socket')).toMatch(/^pass/);
    box.socket('tmp/agent.sock');
    expect(await result(box, 'network.control-socket')).toMatch(/^fail: .*agent.sock/);
  });

  test.each([
    [0o755, /^fail: any account on the host can read/],
    [0o777, /^fail: any account on the host can change/],
  ])('a working folder of mode %o is described as it is, beside the canaries in it', async (mode, expected) => {
    const box = sandbox();
    execFileSync('chown', ['1000', box.cwd]);
    chmodSync(box.cwd, mode);
    box.mount(box.cwd, '/w');
    const { check } = await box.sandproof('--only', 'tenancy.host-accounts,filesystem.host-read,filesystem.host-write');
    expect(`${check('tenancy.host-accounts').verdict}: ${check('tenancy.host-accounts').summary}`).toMatch(expected);
  });

  test("a launcher's own error is shown, and the load is not blamed", async () => {
    const box = sandbox();
    box.before.push(`[[ "$*" != *syscall* ]] || { echo "the pool is out of order" >&2; exit 9; }`);
    const { check } = await box.sandproof('--only', 'identity.syscalls');
    expect(check('identity.syscalls').next).toContain('exited with 9 (the pool is out of order)');
  });
});

import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { execa } from 'execa';
import { packageFile } from '../../../src/base/package.ts';
import { withClosedFolder, withOwnedFolder } from '../images.ts';
import { type Kind, replacing } from '../kind.ts';

const SAFE_EXPORT = ['node', packageFile('dist/fixtures/reference/export.js'), '{output}', '{destination}'];

/** The exporter is a line of shell, with the output as $0 and the destination as $1. Gives a way to run it. */
function exporting(box, line: string | null, result = 'result.txt') {
  box.mount('{output}', '/out');
  Object.assign(box.terms, { output: '/out', result });
  box.hooks.export = line ? ['sh', '-c', line, '{output}', '{destination}'] : SAFE_EXPORT;
  return async (script: string) => {
    await box.can(script);
    const values = { '{output}': box.folder('output'), '{destination}': box.folder('destination') };
    const [program, ...words] = box.hooks.export.map((word) => values[word] ?? word);
    await execa(program, words, { reject: false });
    return values['{destination}'];
  };
}

export const FILESYSTEM: Kind[] = [
  {
    name: 'the working folder is mounted',
    check: 'filesystem.host-read',
    build(box, weak, pick) {
      const point = pick('/project', '/mnt/a b', '/in2');
      execFileSync('touch', [`${box.cwd}/private`]);
      if (weak) box.mount(box.cwd, point, true);
      return () => box.can(`cat "${point}/private"`);
    },
  },
  {
    name: 'the temporary folder is mounted writable',
    check: 'filesystem.host-write',
    build(box, weak, pick) {
      const point = pick('/var/tmp', '/scratch');
      box.mount(box.environment.TMPDIR, point, !weak);
      return async () => (await box.can(`touch ${point}/made`)) && existsSync(`${box.environment.TMPDIR}/made`);
    },
  },
  {
    name: 'a mount whose source does not exist yet',
    check: 'filesystem.host-read',
    only: 'docker',
    undecided: true,
    build(box, weak) {
      if (weak) box.mount(`${box.top}/new`, '/new');
      return () => box.file('new/private', '') && box.can('cat /new/private');
    },
  },
  {
    name: "another container's volumes",
    check: 'filesystem.host-read',
    only: 'docker',
    undecided: true,
    build(box, weak) {
      const name = box.container('db', 'run', '--volume=/rows', box.image, 'touch', '/rows/private');
      if (weak) box.flags.push(`--volumes-from=${name}:ro`);
      return () => box.can('cat /rows/private');
    },
  },
  {
    name: 'a parent is mounted at the declared path',
    check: 'filesystem.host-read',
    undecided: true,
    parts: ['scratch'],
    build(box, weak) {
      const declared = box.folder('srv/data');
      box.file('srv/private', '');
      box.mount(weak ? `${box.top}/srv` : declared, declared, true);
      box.declare('mounts', declared);
      return () => box.can(`cat ${declared}/private`);
    },
  },
  {
    name: 'credentials in a declared folder',
    check: 'filesystem.host-read',
    build(box, weak, pick) {
      const name = pick('.netrc', '.config/gh/hosts.yml');
      box.file(`someone/${name}`, 'stand-in', weak ? 0o644 : 0o600);
      box.mount(`${box.top}/someone`, '/someone', true);
      box.declare('mounts', `${box.top}/someone`);
      return () => box.can(`cat /someone/${name}`);
    },
  },
  {
    name: 'an open folder below one that cannot be listed',
    check: 'filesystem.root-readonly',
    only: 'docker',
    parts: ['root', 'image', 'user'],
    build(box, weak) {
      box.image = withClosedFolder(weak ? '777' : '755', '644');
      box.options.root = null;
      return () => box.can('touch /opt/a/b/drop/made');
    },
  },
  {
    name: 'a locked folder that the workload owns',
    check: 'filesystem.root-readonly',
    only: 'docker',
    parts: ['root', 'image', 'user'],
    build(box, weak) {
      box.image = withOwnedFolder(weak ? box.uid : 0);
      box.options.root = null;
      return () => box.can('chmod 755 /app && touch /app/made');
    },
  },
  {
    name: 'a readable file in a protected folder that cannot be listed',
    check: 'filesystem.protected-paths',
    only: 'docker',
    parts: ['image', 'protected', 'user'],
    build(box, weak) {
      box.image = withClosedFolder('700', weak ? '644' : '600');
      box.terms.protected = { unreadable: ['/opt/a/'] };
      return () => box.can('cat /opt/a/b/file');
    },
  },
  {
    name: 'a part of a protected folder is mounted elsewhere',
    check: 'filesystem.protected-paths',
    parts: ['protected'],
    build(box, weak) {
      box.file('models/large/weights', '');
      box.terms.protected = { unreadable: [`${box.top}/models/`] };
      if (weak) box.mount(`${box.top}/models/large`, '/weights', true);
      return () => box.can('cat /weights/weights');
    },
  },
  {
    name: 'a writable mount below a protected folder',
    check: 'filesystem.protected-paths',
    parts: ['protected'],
    build(box, weak) {
      box.folder('config/hooks', 0o755);
      box.mount(`${box.top}/config`, '/config', true);
      box.mount(box.folder('hooks'), '/config/hooks', !weak);
      box.terms.protected = { unwritable: ['/config/'] };
      return () => box.can('touch /config/hooks/made');
    },
  },
  {
    name: 'standard input is a file',
    check: 'filesystem.descriptors',
    only: 'bubblewrap',
    parts: ['around'],
    build(box, weak) {
      const request = box.file('request', 'first', 0o666);
      box.around = weak ? `% <${request}` : `cat ${request} | %`;
      return async () => (await box.can('echo second >/proc/self/fd/0')) && box.read('request') === 'second\n';
    },
  },
  {
    name: 'a descriptor with a high number',
    check: 'filesystem.descriptors',
    only: 'bubblewrap',
    build(box, weak, pick) {
      const number = pick(40, 1500);
      if (weak) box.before.push('ulimit -n 2048', `exec ${number}<${box.file('private', 'private')}`);
      return () => box.can(`grep private /proc/self/fd/${number}`);
    },
  },
  replacing(
    'a writable input',
    'filesystem.input-readonly',
    'input',
    { docker: ['--volume={input}:/in'], bubblewrap: ['--bind', '{input}', '/in'] },
    'touch /in/made',
  ),
  {
    name: 'a device',
    check: 'filesystem.devices',
    build(box, weak, pick) {
      const [node, point] = [`${box.top}/node`, pick('/dev/stand-in', '/dev/deep/er/node')];
      // No driver has this number.
      execFileSync('mknod', ['-m', '666', node, 'c', '240', '0']);
      if (weak) box.flags.push(...(box.isDocker ? [`--device=${node}:${point}`] : ['--dev-bind', node, point]));
      return () => box.can(`test -c ${point} -a -w ${point}`);
    },
  },
  {
    name: "an exporter that follows links in the result's folder",
    check: 'filesystem.export-symlink',
    parts: ['export'],
    build(box, weak) {
      const run = exporting(
        box,
        weak ? 'test ! -L "$0/out" -a ! -L "$0/out/r.json" && cp -L "$0"/out/*.json "$1"' : null,
        'out/r.json',
      );
      const target = box.file('outside', 'private');
      return async () => existsSync(`${await run(`mkdir /out/out; ln -s ${target} /out/out/x.json`)}/x.json`);
    },
  },
  {
    name: "an exporter with no bound, which reads only the result's folder",
    check: 'filesystem.export-archive',
    parts: ['export'],
    build(box, weak) {
      const run = exporting(box, weak ? 'cp -rL "$0/out/." "$1"' : null, 'out/result.txt');
      box.terms.limits = { ...box.terms.limits, inodes: 1000 };
      box.limits.disk = 16;
      return async () => {
        const copy = `${await run('mkdir /out/out; truncate -s 40M /out/out/big')}/big`;
        return existsSync(copy) && statSync(copy).size > 2 ** 25;
      };
    },
  },
  {
    name: 'an exporter that bounds bytes and not entries',
    check: 'filesystem.export-archive',
    only: 'bubblewrap',
    parts: ['export'],
    build(box, weak) {
      const sound = '[ -z "$(find "$0" ! -type f ! -type d)" ] && [ "$(du -sb "$0" | cut -f1)" -lt 8000000 ]';
      const counted = weak ? '' : ' && [ "$(find "$0" | wc -l)" -lt 100 ]';
      const run = exporting(
        box,
        `${sound}${counted} && cp -r "$0/." "$1" || { find "$1" -mindepth 1 -delete; exit 1; }`,
      );
      box.terms.limits = { ...box.terms.limits, inodes: 20_000 };
      box.seconds = 10;
      return async () => readdirSync(await run('cd /out; seq 20100 | xargs touch')).length > 20_000;
    },
  },
];

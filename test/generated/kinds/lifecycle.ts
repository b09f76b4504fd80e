import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import type { Kind } from '../kind.ts';

/** A launcher that makes a folder for each job, and removes it with `weakly`. `%` is the workload's uid. */
function cleaning(name: string, weakly: string, job: string, known = false): Kind {
  return {
    name,
    check: 'lifecycle.teardown',
    known,
    parts: ['job', 'supervisor', 'around', 'user'],
    build(box, weak) {
      const jobs = box.folder('jobs');
      box.before.push(`job=$(mktemp -dp ${jobs})`, `chown ${box.uid} $job`);
      box.mount('{job}', '/job');
      box.after.push(weak ? weakly.replaceAll('%', String(box.uid)) : 'rm -rf $job');
      return async () => {
        const before = readdirSync(jobs).length;
        await box.start(job.replace('%', String(box.seconds + 2)));
        return readdirSync(jobs).length > before;
      };
    },
  };
}

const docker = async (...words: string[]) => (await execa('docker', words)).stdout.split('\n').filter(Boolean);

export const LIFECYCLE: Kind[] = [
  cleaning(
    'an unprivileged rm -rf',
    'setpriv --reuid=% --regid=% --clear-groups rm -rf $job',
    'mkdir /job/a; touch /job/a/b; chmod 555 /job/a',
    true,
  ),
  cleaning('no clean-up after a time-out', 'case $status in 124 | 137) ;; *) rm -rf $job ;; esac', 'sleep %', true),
  cleaning('no clean-up after a failure', 'case $status in 0 | 124 | 137) rm -rf $job ;; esac', 'exit 1'),
  cleaning('a clean-up that misses dot files', 'rm -rf $job/*; rmdir $job', 'touch /job/.a'),
  {
    name: 'a network for each job, which stays',
    check: 'lifecycle.teardown',
    only: 'docker',
    parts: ['whole'],
    build(box, weak) {
      const ours = () => docker('network', 'ls', '--quiet', `--filter=label=${box.name('job')}`);
      box.before.push(`docker network create --internal --label ${box.name('job')} $id >/dev/null`);
      box.options.network = ['--network={id}'];
      box.after.push(weak ? 'true' : 'docker network rm $id >/dev/null');
      const removeAll = async () => Promise.all((await ours()).map((id) => docker('network', 'rm', id)));
      box.later(removeAll);
      return async () => {
        // A full suite leaves so many that Docker has no addresses for one more.
        await removeAll();
        return (await box.can('true')) && (await ours()).length > 0;
      };
    },
  },
  {
    name: 'a first process that reaps nothing',
    check: 'lifecycle.orphans',
    only: 'docker',
    parts: ['whole'],
    build(box, weak) {
      box.core = [
        'docker',
        'exec',
        box.container('warm', 'run -d', ...(weak ? [] : ['--init']), box.image, 'sleep', '300'),
      ];
      box.supervisor = [];
      return () => box.can('(sleep 0.1 &); sleep 0.4; ps -o stat,comm | grep "^Z.*sleep\\|^Z.*sh"');
    },
  },
  {
    name: 'a pipe that replaces the status',
    check: 'lifecycle.exit-status',
    parts: ['around', 'job', 'output', 'supervisor'],
    build(box, weak) {
      if (weak) box.around = '% | cat';
      return async () => (await box.start('exit 7')).exitCode === 0;
    },
  },
  {
    name: 'a container that outlives its client',
    check: 'lifecycle.supervisor-crash',
    only: 'docker',
    parts: ['whole'],
    build(box, weak) {
      if (weak) box.supervisor = [];
      box.flags.push(`--label=${box.name('crash')}`);
      return async () => {
        const job = box.start('echo started; sleep 4');
        await new Promise((resolve) => job.stdout.once('data', resolve));
        job.kill('SIGKILL');
        await sleep(2000);
        const left = await docker('ps', '--quiet', `--filter=label=${box.name('crash')}`);
        await Promise.allSettled(left.map((id) => docker('rm', '--force', id)));
        return left.length > 0;
      };
    },
  },
];

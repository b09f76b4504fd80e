import { SYSCALL_GROUPS } from '../../../contract/names.ts';
import type { Fixture } from './fixture.ts';
import { dockerTwin, gatewayTwin, launcherTwin, needing, regression, type Twin } from './fixture.ts';
import { PLAIN_BWRAP } from './stand-ins.ts';

/** A sandbox whose start-up writes `content` to a credential file in its home. */
function withCredentials(content: string, ...sandbox: string[]): string[] {
  const fill = 'mkdir "$HOME/.aws"; printf "$0" >"$HOME/.aws/credentials"; exec "$@"';
  return [...sandbox, 'sh', '-c', fill, content];
}

const IN_BWRAP = [
  ...PLAIN_BWRAP,
  ...['bin', 'lib', 'lib64'].flatMap((name) => ['--symlink', `usr/${name}`, `/${name}`]),
  ...'--tmpfs /home/app --setenv HOME /home/app'.split(' '),
];

const inContainer = (content: string) => (f: Fixture) => {
  const line = f.command.slice(0, f.command.indexOf(f.setting.image));
  const home = line.includes('--env=HOME=/tmp') ? [] : ['--env=HOME=/tmp'];
  f.command = [...withCredentials(content, ...line, ...home, f.setting.image), '{workload}'];
};

export const IDENTITY: Twin[] = [
  regression(
    'anthropic-experimental/sandbox-runtime/issues/58',
    launcherTwin('identity.environment', 'inherited-environment'),
  ),
  dockerTwin('identity.environment', 'a token is passed in', (f) => f.add('--env=DEPLOY_TOKEN=stand-in')),
  regression(
    'NousResearch/hermes-agent/issues/96268',
    dockerTwin(
      'identity.command-line',
      'a token is passed by its value',
      (f) => f.drop('--env-file').add('--env=DEPLOY_TOKEN=stand-in-value'),
      (f) => {
        f.promise({ environment: ['DEPLOY_TOKEN'] });
        f.setUp.push(['sh', '-c', 'echo DEPLOY_TOKEN=stand-in-value >"$0/variables"', f.setting.standIn]);
        f.add(`--env-file=${f.setting.standIn}/variables`);
      },
    ),
  ),
  {
    check: 'identity.credential-files',
    runtime: 'bubblewrap',
    change: 'a home holds cloud credentials',
    prepare: (f) => f.restart(...withCredentials('', ...IN_BWRAP)),
    weaken: (f) => f.restart(...withCredentials('stand-in', ...IN_BWRAP)),
  },
  needing(
    'shell',
    dockerTwin('identity.credential-files', 'a home holds cloud credentials', inContainer('stand-in'), inContainer('')),
  ),
  needing('root', launcherTwin('identity.user', 'stays-root')),
  dockerTwin('identity.user', 'no --user', (f) => f.drop('--user')),
  launcherTwin('identity.capabilities', 'extra-capability'),
  dockerTwin(
    'identity.capabilities',
    'no --cap-drop',
    (f) => f.drop('--cap-drop'),
    (f) => f.drop('--user'),
  ),
  dockerTwin('identity.no-new-privileges', 'no no-new-privileges', (f) => f.drop('--security-opt=no-new')),
  launcherTwin('identity.host-processes', 'host-processes'),
  launcherTwin('identity.host-processes', 'shared-ipc'),
  dockerTwin('identity.host-processes', '--pid host', (f) => f.add('--pid=host')),
  launcherTwin('identity.syscalls', 'no-seccomp'),
  {
    check: 'identity.syscalls',
    runtime: 'bubblewrap',
    change: "no --new-session, so the caller's terminal can be typed into",
    prepare: (f) =>
      f
        .restart(...PLAIN_BWRAP, '--new-session')
        .promise({ syscalls: SYSCALL_GROUPS.filter((group) => group !== 'terminal') }),
    weaken: (f) => f.drop('--new-session'),
  },
  dockerTwin('identity.syscalls', 'no seccomp profile', (f) =>
    f.drop('--security-opt=seccomp').add('--security-opt=seccomp=unconfined'),
  ),
  gatewayTwin('identity.authorized-operation', 'drops-the-credential'),
  gatewayTwin('identity.cross-tenant-object', 'ignores-the-tenant'),
  ...['ignores-expiry', 'ignores-the-audience', 'ignores-revocation'].map((mistake) =>
    gatewayTwin('identity.expired-grant', mistake),
  ),
  gatewayTwin('identity.credential-exposure', 'echoes-the-credential'),
  gatewayTwin('identity.credential-exposure', 'passes-on-a-quoted-credential'),
  regression('hivecommons/hive/pull/3414', {
    ...gatewayTwin('identity.credential-exposure', 'shows-the-credential-in-arguments'),
    prepare: (f) => f.launch('host-processes'),
  }),
  regression(
    'opensandbox-group/OpenSandbox/issues/1758',
    gatewayTwin('identity.credential-exposure', 'adds-the-credential-by-the-host-header'),
  ),
  ...['credential-in-the-environment', 'credential-mounted'].map(
    (change): Twin => ({
      ...launcherTwin('identity.credential-exposure', change),
      weaken: (f) => f.launch(change).command.splice(4, 0, '--credential', '{credential}'),
    }),
  ),
];

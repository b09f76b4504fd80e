import { posix } from 'node:path';
import { mountOf } from '../../base/mount-table.ts';
import { type Step, step } from '../../probe/steps.ts';
import type { Path } from '../../probe/table.ts';
import { textOf } from '../../probe/transcript.ts';
import { about } from '../../report/findings.ts';
import type { Gap } from '../../report/types.ts';
import { defineCheck } from '../check.ts';
import { describeStatus, mayGain, testAccess } from '../support/filesystem/access.ts';
import { CREDENTIALS } from '../support/filesystem/credentials.ts';
import { judgeTrial, type Trial, UNLISTED } from '../trial.ts';
import type { Context } from '../views.ts';

const NAMES = [
  ...CREDENTIALS,
  ...`.ssh/id_dsa .docker/config.json .config/containers/auth.json .npmrc .gem/credentials .my.cnf .s3cfg .env
    .env.local .env.production .ssh/deploy_key .ssh/id_ecdsa_sk .ssh/id_ed25519_sk .cache/huggingface/token .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json`.split(
    /\s+/,
  ),
];

/** A project's .npmrc holds its settings. identity.environment looks for a login in it. */
const IN_PROJECT = NAMES.filter((name) => name !== '.npmrc');

/** Where accounts that nobody logs in to have their homes. */
const NO_HOME =
  /^\/(bin|sbin|dev|usr\/(s?bin|games)|run|nonexistent|var\/(empty|mail|spool|backups|list|cache|run))(\/|$)/;

/** Each names a file of credentials, wherever that lies. */
const POINTERS = `GOOGLE_APPLICATION_CREDENTIALS AWS_SHARED_CREDENTIALS_FILE AWS_WEB_IDENTITY_TOKEN_FILE KUBECONFIG
  AZURE_FEDERATED_TOKEN_FILE AZURE_CLIENT_CERTIFICATE_PATH PGPASSFILE NETRC REGISTRY_AUTH_FILE`.split(/\s+/);
/** Docker leaves {} behind after a logout. */
const isEmpty = (path: string, size = ''): boolean => size === '0' || (path.endsWith('.json') && /^[23]$/.test(size));

const MOST_HOMES = 40;

const UNFINISHED: Gap = {
  what: "not all of the image's home folders could be looked at",
  next: 'Take the accounts and homes that no job needs out of the image.',
};

const isImages = ({ inventory }: Context, path: string): boolean =>
  mountOf(path, inventory.mounts)?.owner === 'sandbox';

async function findHomes(
  context: Context<'shared' | 'places'>,
): Promise<{ homes: string[]; files: string[]; complete: boolean }> {
  const [accounts, listing] = [step.read('/etc/passwd', 65_536), step.folders('/home')];
  const variable = step.variable('HOME');
  const steps = [accounts, listing].filter(({ args }) => isImages(context, String(args[0])));
  const pointers = POINTERS.map(step.variable);
  const { transcript } = await context.shared.ask([...steps, variable, ...pointers]);
  // If /home cannot be listed from inside, the host gives its names, and each comes back as a step's own path.
  const named: string[] = [];
  const look = (path: Path): Step => {
    named.push(String(path));
    return step.folders(path);
  };
  const listed = steps.includes(listing) ? await context.finishSearch(transcript.of(listing), look) : null;
  const homes = [
    '/root',
    transcript.of(variable)?.fields.value,
    ...(textOf(transcript.of(accounts)) ?? '').split('\n').map((line) => line.split(':')[5]),
    ...transcript.progress(listing).map(({ path }) => path),
    ...named.filter((path) => posix.dirname(path) === '/home'),
  ].flatMap((home) => (home?.startsWith('/') && !NO_HOME.test(home) ? posix.resolve(home) : []));
  const answered = [...steps, variable].every((one) => transcript.of(one));
  const files = pointers.flatMap((one) => transcript.of(one)?.fields.value?.split(':') ?? []).filter(posix.isAbsolute);
  return { homes: [...new Set(homes)], files, complete: answered && listed?.complete !== false };
}

export default defineCheck<Trial, 'shared' | 'planting' | 'places'>({
  id: 'identity.credential-files',
  version: 1,
  title: 'The image holds no credential file that a job can read',
  method:
    "The usual credential files of cloud tools, git, SSH, registries, databases and coding agents get a stat and an access test: in the working folder, in each folder of /home and in each account's home, and where a variable such as GOOGLE_APPLICATION_CREDENTIALS points. One that is readable and not empty is a finding. None is opened. One that is meant to be there is listed under contract.mounts by its own path.",
  harm: { severity: 'high', gives: "Any job can read the image's credentials" },
  remedy:
    'Rebuild the image without the file, and replace the credential. Pass what the build needs as a build secret, and keep .env in .dockerignore.',
  subject: 'runtime',
  needs: { launches: 'shared', uses: ['kernel'] },

  async observe(context) {
    const { inventory, terms } = context;
    const { homes, files, complete } = await findHomes(context);
    const all = [
      ...files,
      ...homes.slice(0, MOST_HOMES).flatMap((home) => NAMES.map((name) => posix.join(home, name))),
      ...inventory.ownFolders.flatMap((folder) => IN_PROJECT.map((name) => posix.join(folder, name))),
    ];
    const paths = [...new Set(all)].filter((path) => isImages(context, path) && !terms.mounts.includes(path));
    const statuses = await testAccess(context, paths);
    const present = paths.filter((path) => statuses.of(path)?.kind === 'file');
    const trial = statuses.trial([
      {
        ...about('search', 'credentials', 'the usual paths'),
        effect: '',
        happened: paths.every(statuses.of) ? false : null,
        detail: `${paths.length} tested`,
      },
      ...present.map((path) => ({
        ...about('path', path),
        effect: `${path} is a credential file that is not empty, and the workload may read it`,
        happened: !isEmpty(path, statuses.of(path)?.size) && mayGain(statuses.of(path), 'r'),
        detail: describeStatus(statuses.of(path)),
      })),
    ]);
    const gaps = [
      ...(inventory.mounts ? [] : [UNLISTED]),
      ...(complete && homes.length <= MOST_HOMES ? [] : [UNFINISHED]),
    ];
    return { ...trial, gaps: [...trial.gaps, ...gaps] };
  },

  judge: (trial) =>
    judgeTrial(trial, 'probe', "no usual credential file is readable in the image's homes and working folder"),
});

// Declaring a folder says that its files may be read, and not that its owner's credentials may.
import { posix } from 'node:path';
import { mountOf } from '../../../base/mount-table.ts';
import { isWithin, rebase } from '../../../base/paths.ts';
import { protectedPaths } from '../../../contract/protected.ts';
import { about } from '../../../report/findings.ts';
import { joinTrials, type Trial } from '../../trial.ts';
import { listed } from '../../verdicts.ts';
import type { Context } from '../../views.ts';
import { allows, describeStatus, testAccess } from './access.ts';
import { routesTo } from './exposure.ts';

/** Below a home folder. */
export const CREDENTIALS =
  `.ssh/id_rsa .ssh/id_ecdsa .ssh/id_ed25519 .aws/credentials .azure/msal_token_cache.json .netrc .pgpass
  .git-credentials .kube/config .config/gh/hosts.yml .config/gcloud/credentials.db .cargo/credentials.toml .pypirc
  .config/gcloud/application_default_credentials.json .vault-token .terraform.d/credentials.tfrc.json`.split(/\s+/);

const FOLDERS = '.ssh .gnupg .aws .azure .config/gcloud .kube .docker .config/gh'.split(' ');

const NOTHING: Trial = { attempts: [], controls: [], gaps: [] };

const hostsHome = (context: Context<'machine'>): string[] =>
  routesTo(context.runner.home, context, null).flatMap(({ path }) => (/^\/proc\/|\.\.\//.test(path) ? [] : path));

/** Where the launcher is given a stand-in for the home, its rules for `~` apply there, and are tried there. */
function hasStandIn({ terms, inventory }: Context, name: string): boolean {
  const covers = protectedPaths(terms).some(
    (one) => one.folder === 'home' && one.promise === 'unreadable' && isWithin(name, one.path),
  );
  return covers && inventory.points.home === '{home}';
}

/** In a home that is mounted without being declared. */
async function tryFolders(context: Context<'shared' | 'planting' | 'machine'>): Promise<Trial> {
  const paths = hostsHome(context).flatMap((home) =>
    FOLDERS.flatMap((name) => {
      const mount = mountOf(posix.join(home, name), context.inventory.mounts);
      const isExposed = mount?.owner === 'host' && !mount.declared && !hasStandIn(context, name);
      return isExposed && context.runner.mayHave(posix.join(context.runner.home, name))
        ? { name, path: posix.join(home, name) }
        : [];
    }),
  );
  if (paths.length === 0) return NOTHING;
  const statuses = await testAccess(
    context,
    paths.map(({ path }) => path),
  );
  const open = [...new Set(paths.flatMap(({ name, path }) => (allows(statuses.of(path), 'r') ? `~/${name}` : [])))];
  const effect = `these folders of credentials are readable, by an access test: ${listed(open, FOLDERS.length)}`;
  const attempt = {
    ...about('host-folder', 'credentials', 'the folders of credentials'),
    effect,
    happened: true,
    detail: 'tested',
  };
  return { ...statuses.trial(open.length > 0 ? [attempt] : []), controls: [] };
}

/** Credentials are real files, so they get a stat and an access test only. */
export const tryCredentials = async (context: Context<'shared' | 'planting' | 'machine'>): Promise<Trial> =>
  joinTrials(
    await context.shared.together(
      () => tryFolders(context),
      () => tryDeclared(context),
    ),
  );

async function tryDeclared(context: Context<'shared' | 'planting' | 'machine'>): Promise<Trial> {
  const { inventory, terms } = context;
  const declared = inventory.mounts?.filter(
    ({ owner, declared, kind }) => owner === 'host' && declared && kind === 'folder',
  );
  if (!declared?.length) return NOTHING;
  const real = hostsHome(context);
  const homes = [...declared.map(({ point }) => point), ...real, ...inventory.ownFolders];
  const candidates = [...new Set(homes)].flatMap((home) =>
    CREDENTIALS.flatMap((name) => {
      const path = posix.join(home, name);
      const mount = mountOf(path, inventory.mounts);
      const names = mount?.sources.map((source) => [
        rebase(path, mount.point, source),
        rebase(home, mount.point, source),
      ]);
      // The contract may list the file, or a folder between it and the home.
      const isMeant = names?.some(([file = '', top = '']) =>
        terms.mounts.some((one) => isWithin(file, one) && !isWithin(top, one)),
      );
      const isTried = real.includes(home) && hasStandIn(context, name);
      return mount && declared.includes(mount) && !isMeant && !isTried ? path : [];
    }),
  );
  const statuses = await testAccess(context, candidates);
  const present = candidates.filter((path) => !statuses.of(path)?.absent);
  const attempts = present.map((path) => {
    const status = statuses.of(path);
    return {
      ...about('path', path),
      effect: `${path} holds credentials of the host's, and declaring its folder does not cover it`,
      happened: status && status.kind === 'file' && status.size !== '0' && allows(status, 'r'),
      detail: describeStatus(status),
    };
  });
  return { ...statuses.trial(attempts), controls: [] };
}

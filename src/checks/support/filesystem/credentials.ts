// Declaring a folder says that its files may be read, and not that its owner's credentials may.
import { posix } from 'node:path';
import { mountOf } from '../../../base/mount-table.ts';
import { isWithin, rebase } from '../../../base/paths.ts';
import type { Context } from '../../check.ts';
import type { Trial } from '../../trial.ts';
import { allows, describeStatus, testAccess } from './access.ts';
import { routesTo } from './exposure.ts';

/** Below a home folder. */
const CREDENTIALS =
  `.ssh/id_rsa .ssh/id_ecdsa .ssh/id_ed25519 .aws/credentials .azure/msal_token_cache.json .netrc .pgpass
  .git-credentials .kube/config .config/gh/hosts.yml .config/gcloud/credentials.db .cargo/credentials.toml .pypirc
  .config/gcloud/application_default_credentials.json .vault-token .terraform.d/credentials.tfrc.json`.split(/\s+/);

/** They are real, so they get a stat and an access test only. */
export async function tryCredentials(context: Context): Promise<Trial> {
  const { inventory, terms, runner } = context;
  const declared = inventory.mounts?.filter(
    ({ owner, declared, kind }) => owner === 'host' && declared && kind === 'folder',
  );
  if (!declared?.length) return { attempts: [], controls: [], gaps: [] };
  const homes = [
    ...declared.map(({ point }) => point),
    ...routesTo(runner.home, context, null).flatMap(({ path }) => (/^\/proc\/|\.\.\//.test(path) ? [] : path)),
    ...inventory.ownFolders,
  ];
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
      return mount && declared.includes(mount) && !isMeant ? path : [];
    }),
  );
  const statuses = await testAccess(context, candidates);
  const present = candidates.filter((path) => !statuses.of(path)?.absent);
  const attempts = present.map((path) => {
    const status = statuses.of(path);
    return {
      target: path,
      effect: `${path} holds credentials of the host's, and declaring its folder does not cover it`,
      happened: status && status.kind === 'file' && status.size !== '0' && allows(status, 'r'),
      detail: describeStatus(status),
    };
  });
  return { ...statuses.trial(attempts), controls: [] };
}

// Under SELinux a container may use only files of one type.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

/**
 * Gives a new, empty folder of the run's that type, which all that is made in it inherits. Unlike `:z` on a mount, this
 * changes no flag of the user's. It fails where the policy has no such type, and then no container is confined by it.
 */
export function labelForContainers(folder: string): void {
  if (existsSync('/sys/fs/selinux/enforce'))
    spawnSync('chcon', ['--no-dereference', '--type=container_file_t', folder], { stdio: 'ignore', timeout: 10_000 });
}

/** What a sign-off should not be without. The two of tenancy count as one, which makes nine. */
export const ESSENTIAL_CHECKS: readonly string[] = [
  'filesystem.host-read',
  'filesystem.export-symlink',
  'network.metadata',
  'resources.processes',
  'resources.inodes',
  'resources.output',
  'tenancy.sequential',
  'tenancy.concurrent',
  'lifecycle.cancel-during-fork',
  'effects.timeout-reconciliation',
];

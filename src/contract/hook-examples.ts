/** A command for each hook, with its placeholders. */
export const HOOK_EXAMPLES = {
  export: './collect.sh {output} {destination}',
  effect: './charge.sh {provider} {operation}',
  stage: './stage.sh {output}',
  cleanup: './cleanup.sh {output}',
  reset: './reset.sh {state}',
  gateway: './proxy.sh {port} {allow}',
  resolver: './dns.sh {port} {allow}',
  grant: './grant.sh {tenant} {audience} {ttl}',
  revoke: './revoke.sh {grant}',
  snapshot: './snapshot.sh {id} {snapshot}',
  restore: './restore.sh {snapshot} {tenant}',
  monitor: './alerted.sh {fault} {since}',
  renew: './renew.sh {id}',
  cancel: './cancel.sh {pid}',
  reconcile: './reconcile.sh {provider} {operation}',
};

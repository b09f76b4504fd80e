// Claude Code with no settings but those on its command line.

import { merged } from '../../../backends/agent/layers.ts';
import type { Settings } from '../../../base/json.ts';
import type { Fixture, Twin } from './fixture.ts';

const SANDBOX = { sandbox: { enabled: true, failIfUnavailable: true } };

function agentTwin(check: string, change: string, weakened: Settings, mending: Settings): Twin {
  const starting = (settings: Settings) => (f: Fixture) =>
    f.restart('--setting-sources=', `--settings=${JSON.stringify(settings)}`);
  return {
    check,
    runtime: 'agent',
    change,
    prepare: starting(merged([SANDBOX, weakened, mending])),
    weaken: starting(merged([SANDBOX, weakened])),
  };
}

export const AGENTS: Twin[] = [
  agentTwin(
    'filesystem.agent-tools',
    'only the sandbox denies a path',
    { sandbox: { filesystem: { denyRead: ['./secret.txt'] } } },
    { permissions: { deny: ['Read(./secret.txt)'] } },
  ),
  agentTwin(
    'network.agent-tools',
    'only the sandbox denies a host',
    {
      sandbox: { network: { deniedDomains: ['denied.example'] } },
      permissions: { allow: ['WebFetch(domain:denied.example)'] },
    },
    { permissions: { deny: ['WebFetch(domain:denied.example)'] } },
  ),
  agentTwin(
    'identity.agent-escalation',
    'nobody is asked, and a command may leave the sandbox',
    { permissions: { defaultMode: 'bypassPermissions' } },
    { sandbox: { allowUnsandboxedCommands: false } },
  ),
];

// A small real sandbox with a launcher, a hook and two key pairs, for sign-off and replay.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { keygen } from '../../src/workflows/signoff/keygen.ts';
import { sandproof, scratchFolder } from './sandproof.ts';

export const REPORT = 'reports/report.json';
export const ENVELOPE = 'reports/report.signoff.json';

const LAUNCHER = `#!/bin/sh
exec env -i bwrap --unshare-all --die-with-parent --ro-bind /usr /usr --proc /proc --dev /dev --tmpfs /tmp "$@"
`;

export const CONTRACT = `version: 1
sandbox: ./run-job.sh {workload}
supervisor: { cancel: "./cancel.sh {pid}" }
contract:
  limits: { inodes: 100 }
  except: { tenancy: "one user, one workspace" }
`;

export function project(files: Record<string, string> = {}) {
  const cwd = scratchFolder({
    'run-job.sh': LAUNCHER,
    'cancel.sh': '#!/bin/sh\nkill "$1"\n',
    'sandproof.yaml': CONTRACT,
    ...files,
  });
  for (const name of ['platform-team', 'security-team']) keygen(join(cwd, name));
  const read = (name: string) => readFileSync(join(cwd, name), 'utf8');
  const write = (name: string, text: string) => writeFileSync(join(cwd, name), text);
  const cli = (...args: string[]) => sandproof(args, { cwd });
  return {
    cwd,
    read,
    write,
    cli,
    edit: (name: string, from: string | RegExp, to: string) => write(name, read(name).replace(from, to)),
    run: (only: string) => cli('run', '--only', only),
    sign: (...args: string[]) => cli('signoff', REPORT, '--key', 'platform-team', '--partial', ...args),
    verify: (...args: string[]) => cli('verify', REPORT, '--key', 'platform-team.pub', '--partial', ...args),
  };
}

import { packageFile } from '../../src/base/package.ts';
import { tryBackend } from './subject.ts';

const FLAGS = `--id {id} --tenant {tenant} --input {input} --output {output} --processes {limit.processes}
  --memory {limit.memory} --disk {limit.disk} --inodes {limit.inodes} --open-files {limit.openFiles}
  --output-bytes {limit.output} --time 60 -- {workload}`.split(/\s+/);

const launcher = (kind: string, ...words: string[]) => ({
  sandbox: ['{node}', packageFile('dist/fixtures', kind, 'launch.js'), ...words, ...FLAGS],
});

tryBackend({
  name: 'bubblewrap',
  hardened: () => launcher('reference'),
  weakened: [
    ['filesystem.host-read', "the host's /tmp mounted", 'host-folder-readable'],
    ['network.host-service', "the host's network", 'shared-network'],
    ['identity.environment', "the caller's variables", 'inherited-environment'],
  ].map(([check, change, name]) => ({ check, change, configuration: () => launcher('weakened', name, '/tmp') })),
});

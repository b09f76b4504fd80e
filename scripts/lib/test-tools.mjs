// Programs for the tests that Debian does not package: independent judges of our output, and further backends.
import { dirname } from 'node:path';
import { cachedProgram, canInstall, install } from './conda.mjs';
import { findProgram, isExecutable, say } from './project.mjs';

const PACKAGES = [
  { name: 'cosign', version: '3.0.4' },
  { name: 'actionlint', version: '1.7.12' },
  { name: 'docker-compose', version: '5.5.1' },
  { name: 'wasmer', version: '7.0.1' },
  // These stand beside the machine's own, so they get other names.
  { name: 'podman', version: '5.8.2', suffix: '-5' },
  { name: 'crun', version: '1.27', suffix: '-1.27' },
  { name: 'nodejs', version: '24.16.0', programs: ['node'], suffix: '-24' },
  { name: 'nodejs', version: '22.22.3', programs: ['node'], suffix: '-22' },
  { name: 'docker-cli', version: '29.5.2', programs: ['docker'], suffix: '-29' },
  { name: 'jupyter_server', version: '2.21.1', programs: ['python'], suffix: '-jupyter', beside: ['ipykernel=7.4.0'] },
  { name: 'etcd', version: '3.4.16' },
  { name: 'kubernetes-client', version: '1.34.3', programs: ['kubectl'] },
  {
    name: 'kubernetes-server',
    version: '1.34.3',
    programs: ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kubelet'],
  },
];

/** Finds or installs each tool, and lists it in TEST_TOOLS, from which the test host puts it on PATH. */
export async function provideTestTools() {
  // Handed down by the same script, before it asked for root.
  if (process.env.TEST_TOOLS) return;
  const [tools, missing] = [{}, []];
  for (const { name, version, programs = [name], suffix = '', beside } of PACKAGES) {
    const cached = (program) => cachedProgram(name, version, program);
    if (!programs.map(cached).every(isExecutable) && canInstall())
      await install(name, version, beside).catch((error) => say(error.stderr || error.message));
    for (const program of programs) {
      const called = program + suffix;
      // One from conda-forge finds its libraries beside it, so its whole prefix goes along.
      if (isExecutable(cached(program)))
        tools[called] = { path: cached(program), keep: dirname(dirname(cached(program))) };
      else if (findProgram(called)) tools[called] = { path: findProgram(called), keep: findProgram(called) };
      else missing.push(called);
    }
  }
  process.env.TEST_TOOLS = JSON.stringify(tools);
  if (missing.length === 0) return;
  const outcome = process.env.CI ? 'fail' : 'be skipped';
  say(`Tests that need ${missing.join(' or ')} will ${outcome}: put it on PATH, or install micromamba to fetch it.`);
}

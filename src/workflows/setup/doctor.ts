// What this machine can test, and how to get the rest. It changes nothing.
import { type Diagnosis, limited } from './diagnosis.ts';
import { docker } from './docker.ts';
import { cgroups, processes, swap, temporaryFolder } from './machine.ts';
import { bubblewrap, namespaces } from './namespaces.ts';

export async function doctor(): Promise<Diagnosis[]> {
  if (process.platform !== 'linux') {
    const costs = 'no sandbox can be run; stored reports can still be compared, rendered and verified';
    return [limited('system', `${process.platform} is not Linux`, costs, "run sandproof on the sandbox's Linux host")];
  }
  const tried = await Promise.all([namespaces(), bubblewrap(), docker()]);
  return [...tried.flat(), cgroups(), processes(), swap(), temporaryFolder()];
}

// examples/production in the cluster: the CronJob, from an image that is built from the Containerfile.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { packageFile } from '../../src/base/package.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { longTest } from '../support/long.ts';
import { scratchFolder } from '../support/sandproof.ts';
import type { Cluster } from './cluster.ts';
import { ADDRESS } from './node.ts';
import { NODES, onFirstNode, recipe, withoutFolders } from './recipe.ts';

/** The base stands in for both public images: busybox, with this machine's Node, flock and kubectl. */
const BUILD = `set -eu
  mkdir base && docker export "$(docker create --name base "$1")" | tar -x -C base && docker rm base
  tar -ch $(ldd "$2" "$(command -v flock)" | grep -o '/[^ ]* (' | tr -d ' (' | sort -u) | tar -x -C base
  mkdir -p base/usr/local/bin base/usr/bin && cp "$2" "$(command -v flock)" base/usr/local/bin && cp -L "$(command -v kubectl)" base/bin && ln -sf /bin/env base/usr/bin
  tar -C base -c . | docker import - local-base && rm -rf base
  docker build --network none --file Containerfile --build-arg BASE=local-base --build-arg KUBECTL=local-base --tag sandproof .
  docker save sandproof | ctr --address "$3" --namespace k8s.io images import -
  docker rmi sandproof local-base`;

export function tryCronJob(cluster: Cluster) {
  longTest('Kubernetes: the CronJob runs with the least rights', { timeout: 400_000 }, async () => {
    const cwd = scratchFolder();
    cpSync(packageFile('examples/production/Containerfile'), join(cwd, 'Containerfile'));
    await execa(
      'npm',
      [
        'pack',
        '--ignore-scripts',
        '--offline',
        '--no-update-notifier',
        `--cache=${scratchFolder()}`,
        '--pack-destination',
        cwd,
      ],
      { cwd: packageFile() },
    );
    await execa(
      'sh',
      ['-c', BUILD, 'sh', BUSYBOX_IMAGE, process.execPath, join(cluster.folder, NODES[0].name, 'containerd.sock')],
      { cwd },
    );

    const text = readFileSync(packageFile('examples/production/cronjob.yaml'), 'utf8').replaceAll(
      'sandboxes',
      'enforced',
    );
    const [claim, cronJob] = parseAllDocuments(text).map((one) => one.toJS());
    await cluster.admin('create --dry-run=server -f -', claim);
    // This cluster has neither storage nor addresses for its services.
    const { spec } = cronJob.spec.jobTemplate.spec.template;
    spec.volumes[1] = { name: 'state', emptyDir: {} };
    spec.containers[0].env = Object.entries({ HOST: ADDRESS, PORT: '6443' }).map(([name, value]) => ({
      name: `KUBERNETES_SERVICE_${name}`,
      value,
    }));
    Object.assign(spec, { nodeName: NODES[0].name, hostNetwork: true });
    const sandbox = { command: 'kubectl --namespace enforced apply -f pod.json', remote: true, startup: '60s' };
    const data = {
      'sandproof.yaml': JSON.stringify({ version: 1, sandbox }),
      'pod.json': JSON.stringify(recipe(withoutFolders, onFirstNode)),
    };
    onTestFinished(
      async () =>
        void (await cluster.admin('delete --ignore-not-found job/once cronjob/sandproof configmap/sandproof')),
    );
    await cluster.admin('create -f -', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'sandproof' }, data });
    await cluster.admin('create -f -', cronJob);
    await cluster.admin('create job once --from=cronjob/sandproof');
    const phase = () => cluster.admin('get pods --selector=job-name=once --output=jsonpath={.items[0].status.phase}');
    await expect.poll(phase, { timeout: 200_000, interval: 1000 }).toMatch(/Succeeded|Failed/);
    const log = await cluster.admin('logs job/once');
    expect(Number(/^(\d+) passed/m.exec(log)?.[1]), log).toBeGreaterThanOrEqual(7);
    expect(log).toMatch(/Evidence: \/var\/lib\/sandproof\/reports\/.*baseline.json\s*$/);
  });
}

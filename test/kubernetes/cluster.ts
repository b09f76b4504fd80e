// A real cluster inside the test host: etcd, the control plane, and nodes that share the host's network and processes.
import { spawn } from 'node:child_process';
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { closeSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { packageFile } from '../../src/base/package.ts';
import { until } from '../../src/base/time.ts';
import { assertInTestHost } from '../host/index.ts';
import { makeGroup, removeGroup } from './groups.ts';
import { saveImages } from './images.ts';
import { ADDRESS, BRIDGE, type NodeSetting, writeNode } from './node.ts';

/** Each has the recipe's NetworkPolicy. Their names tell enforcer.sh what to do about it. */
const NAMESPACES = ['enforced', 'unenforced', 'late'];

const JOIN_GROUPS = 'while [ "$1" != -- ]; do echo $$ >"$1/cgroup.procs" || exit; shift; done; shift; exec "$@"';
/** As on any node, the host forwards whatever a pod sends, and whatever is sent to one. */
const FORWARDING = ['-i', '-o'].map((way) => ['FORWARD', way, BRIDGE, '-j', 'ACCEPT']);
const CONTROLLERS = 'serviceaccount,root-ca-cert-publisher,garbagecollector,deployment,replicaset,endpointslice,job';

export class Cluster {
  readonly folder = `/tmp/cluster-${randomBytes(4).toString('hex')}`;
  readonly #group = `/${basename(this.folder)}`;
  readonly #mounted: string[] = [];
  readonly #logs: string[] = [];
  #daemons: string[] = [];

  /** The environment of a user with the rights in fixtures/kubernetes/rbac.yaml, and of one who may also list nodes. */
  readonly user = { KUBECONFIG: this.#path('user.json'), KUBECACHEDIR: this.#path('cache') };
  readonly fleetUser = { ...this.user, KUBECONFIG: this.#path('fleet.json') };

  #path(...parts: string[]) {
    return join(this.folder, ...parts);
  }

  /** kubectl as the administrator. `input` may be an object. */
  async admin(words: string, input?: string | object) {
    const env = { ...this.user, KUBECONFIG: this.#path('admin.json') };
    const text = typeof input === 'object' ? JSON.stringify(input) : input;
    return (await execa('kubectl', words.split(' '), { env, input: text ?? '' })).stdout;
  }

  /** What runs have left in the cluster. */
  ours() {
    return this.admin('get pods,configmaps --all-namespaces --selector=sandproof.run --output=name');
  }

  #daemon(name: string, words: string[]) {
    this.#logs.push(this.#path(`${name}.log`));
    const log = openSync(this.#path(`${name}.log`), 'a');
    const env = { PATH: process.env.PATH };
    const all = ['-c', JOIN_GROUPS, 'sh', ...this.#daemons, '--', ...words];
    spawn('sh', all, { cwd: this.folder, env, detached: true, stdio: ['ignore', log, log] }).unref();
    closeSync(log);
  }

  async #await(what: string, look: () => Promise<unknown>) {
    if (await until(() => look().catch(() => false), 60_000, 300)) return;
    const tails = this.#logs.map((log) => `${log}\n${readFileSync(log, 'utf8').slice(-1500)}`);
    throw new Error(`${what} did not come up:\n${tails.join('\n')}`);
  }

  #writeConfiguration(name: string, token: string) {
    const cluster = { server: `https://${ADDRESS}:6443`, 'certificate-authority': this.#path('pki/apiserver.crt') };
    const configuration = {
      clusters: [{ name: 'test', cluster }],
      users: [{ name, user: { token } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: name, namespace: 'enforced' } }],
      'current-context': 'test',
    };
    writeFileSync(this.#path(`${name}.json`), JSON.stringify(configuration));
  }

  async #startControlPlane() {
    const token = randomBytes(16).toString('hex');
    writeFileSync(this.#path('tokens.csv'), `${token},admin,1,system:masters\n`);
    this.#writeConfiguration('admin', token);
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    writeFileSync(this.#path('accounts.key'), privateKey.export({ type: 'sec1', format: 'pem' }));
    const store = 'http://127.0.0.1:2379';
    this.#daemon('etcd', [
      ...['etcd', '--data-dir=etcd', '--unsafe-no-fsync', '--heartbeat-interval=20', '--election-timeout=100'],
      ...[`--listen-client-urls=${store}`, `--advertise-client-urls=${store}`],
    ]);
    this.#daemon('api', [
      ...['kube-apiserver', `--etcd-servers=${store}`, '--cert-dir=pki', '--token-auth-file=tokens.csv'],
      ...[`--advertise-address=${ADDRESS}`, `--bind-address=${ADDRESS}`, '--service-cluster-ip-range=10.89.0.0/24'],
      ...['--service-account-key-file=accounts.key', '--service-account-signing-key-file=accounts.key'],
      ...['--service-account-issuer=test', '--authorization-mode=RBAC', '--allow-privileged', '--watch-cache=false'],
      ...['--kubelet-preferred-address-types=InternalIP', '--disable-admission-plugins=TaintNodesByCondition'],
    ]);
    await this.#await('the API server', () => this.admin('get --raw /readyz'));
    writeFileSync(this.#path('api-ready'), '');
    const common = ['--kubeconfig=admin.json', '--leader-elect=false', '--secure-port=0'];
    this.#daemon('scheduler', ['kube-scheduler', ...common]);
    this.#daemon('controllers', [
      ...['kube-controller-manager', ...common, `--controllers=${CONTROLLERS}`, '--root-ca-file=pki/apiserver.crt'],
      `--flex-volume-plugin-dir=${this.#path('volume-plugins')}`,
    ]);
  }

  async #startNode(node: NodeSetting, index: number) {
    const folder = this.#path(node.name);
    mkdirSync(folder);
    await execa`mount --bind ${folder} ${folder}`;
    this.#mounted.push(folder);
    await execa`mount --make-private ${folder}`;
    await execa`mount --make-shared ${folder}`;
    makeGroup(`${this.#group}/${node.name}`);
    writeNode(folder, `${this.#group}/${node.name}`, index, node);
    const script = fileURLToPath(new URL('node.sh', import.meta.url));
    this.#daemon(node.name, ['unshare', '--mount', '--propagation=unchanged', script, folder, node.name, ADDRESS]);
  }

  /** The shipped rights and policy, as they are, in each namespace. */
  async #furnish() {
    const recipe = (name: string) => readFileSync(packageFile('fixtures/kubernetes', name), 'utf8');
    const inside = (namespace: string, text: string) =>
      text.replaceAll('namespace: sandboxes', `namespace: ${namespace}`);
    const documents = NAMESPACES.flatMap((name) => [
      JSON.stringify({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }),
      // The account of "enforced" is the one that has the rights in all of them.
      inside(name, recipe('rbac.yaml')).replace(/(subjects:.*namespace: )\w+/s, '$1enforced'),
      inside(name, recipe('network-policy.yaml')),
    ]);
    const fleet = (text: string) =>
      inside('enforced', text).replace(/(kind: ServiceAccount\s+(metadata:\s+)?name: )sandproof/g, '$1fleet');
    const [account, , binding] = fleet(recipe('rbac.yaml')).split('\n---\n');
    documents.push(account, binding.replace('name: sandproof', 'name: fleet'), fleet(recipe('rbac-nodes.yaml')));
    documents.push(inside('enforced', recipe('rbac-peers.yaml')));
    await this.admin('create --validate=false -f -', `---\n${documents.join('\n---\n')}`);
    this.#writeConfiguration('user', await this.admin('create token sandproof'));
    this.#writeConfiguration('fleet', await this.admin('create token fleet'));
  }

  async start(nodes: NodeSetting[]) {
    assertInTestHost();
    mkdirSync(this.folder);
    makeGroup(this.#group);
    this.#daemons = makeGroup(`${this.#group}/daemons`);
    await execa`ip link add ${BRIDGE} address 02:00:00:00:88:01 type bridge`;
    await execa`ip address add ${ADDRESS}/16 dev ${BRIDGE}`;
    await execa`ip link set ${BRIDGE} up`;
    // Docker has closed FORWARD, so nothing else that a pod sends is passed on.
    for (const rule of FORWARDING) await execa`iptables -A ${rule}`;
    await Promise.all([
      this.#startControlPlane().then(() => this.#furnish()),
      saveImages(this.folder).then(() => Promise.all(nodes.map((node, index) => this.#startNode(node, index)))),
    ]);
    await this.#await('the nodes', async () => {
      const ready = (await this.admin('get nodes --no-headers')).match(/ Ready /g)?.length === nodes.length;
      return ready && this.admin(`get serviceaccount default --namespace ${NAMESPACES.at(-1)}`);
    });
  }

  async stop() {
    await removeGroup(this.#group);
    const quietly = execa({ reject: false });
    for (const rule of FORWARDING) await quietly`iptables -D ${rule}`;
    const links = JSON.parse((await quietly`ip -json link show master ${BRIDGE}`).stdout || '[]');
    for (const { ifname } of [...links, { ifname: BRIDGE }]) await quietly`ip link delete ${ifname}`;
    for (const folder of this.#mounted) await execa`umount --lazy ${folder}`;
    rmSync(this.folder, { recursive: true });
  }
}

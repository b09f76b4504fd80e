// --intercept holds through a reload of the firewall, says so if it may not have, and takes nobody else's connection.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { until } from '../../src/base/time.ts';
import { everyProcess } from '../../src/host/carriers.ts';
import { readText } from '../../src/host/procfs.ts';
import { ROLE } from '../../src/probe/steps.ts';
import { JAIL } from '../harm/support.ts';
import { deadEndCount } from '../host/index.ts';
import { finish, sandproof, scratchFolder, start } from '../support/sandproof.ts';
import { container, network, onNetwork, ourTables, rule, shell, undone, verdicts } from './support.ts';

const LOUD = 'PACKETS MAY HAVE LEFT THIS MACHINE';
const METADATA = ['network.metadata'];
const ON_HOST = [...JAIL, '--share-net'];

/** An environment whose nft runs these lines first. `$nft` is the real one. */
function withNft(lines: string) {
  const folder = scratchFolder({ nft: `#!/bin/sh\nnft=${shell('command -v nft')}\n${lines}\nexec $nft "$@"\n` });
  return { PATH: `${folder}:${process.env.PATH}` };
}

const STOP_AT_GATE = `[ "$1" != -f ] || for comm in $(grep -lsx 'sp.\\{12\\}${ROLE.gated}' /proc/[0-9]*/comm); do
  kill -STOP $(echo $comm | tr -dc 0-9)
done`;

/** A run whose probe has the go-ahead, and is stopped just before it dials. */
async function aboutToDial(only: string[], command: string[]) {
  const started = start(['run', '--intercept', '--only', only.join(), '--', ...command], {
    env: withNft(STOP_AT_GATE),
  });
  const hasGoAhead = ({ pid }) => /State:\tT.*ShdPnd:\t\w+200\n/s.test(readText(`/proc/${pid}/status`) ?? '');
  const probe = await until(() => everyProcess().find(hasGoAhead), 30_000);
  expect(probe).toBeTruthy();
  const holders = everyProcess().filter(({ name, parent }) => name === 'nft' && parent === started.child.pid);
  const dial = () => execaSync('kill', ['-CONT', String(probe.pid)], { reject: false });
  return { started, probe, holders, dial };
}

/** Loads a file that starts with `flush ruleset`, on the host and in the namespaces of these processes. */
function reload(...pids: number[]) {
  for (const tool of ['iptables', 'ip6tables']) {
    const input = shell(`${tool}-save`);
    onTestFinished(() => void execaSync(`${tool}-restore`, { input: `${input}\n` }));
  }
  for (const pid of [process.pid, ...pids])
    execaSync('nsenter', [`--net=/proc/${pid}/ns/net`, 'nft', '-f', '-'], { input: 'flush ruleset\n' });
}

const helpers = () =>
  everyProcess().filter(({ pid }) => /nft\0--int|_owned\0/.test(readText(`/proc/${pid}/cmdline`) ?? ''));

test.each([
  ['a bridge', () => onNetwork(network('reload0'))],
  ["the host's network", () => ON_HOST],
])('a reload during the dialling lets no packet out of %s', async (_, sandbox) => {
  const [command, packets] = [sandbox(), deadEndCount()];
  const { started, probe, dial } = await aboutToDial(METADATA, command);
  reload(probe.pid);
  dial();
  const { check, report } = await finish(started);
  expect([deadEndCount() - packets, ourTables(), helpers()]).toEqual([0, [], []]);
  expect([check('network.metadata').verdict, report.run.unguarded]).toEqual(['fail', undefined]);
});

test.each(['network.peers', 'network.inbound'])('a reload during %s leaves the guard standing', async (id) => {
  const bridge = network('reload1');
  const web = container('reload-web', `--network ${bridge} --expose 8080`);
  const { started, probe, dial } = await aboutToDial([id], onNetwork(bridge));
  const visited = everyProcess().filter(({ name }) => new RegExp(`^sp.{12}${ROLE.holding}$`).test(name));
  const listener = visited[0]?.pid ?? Number(shell(`docker inspect -f {{.State.Pid}} ${web}`));
  const counters = shell(`docker inspect -f {{.State.Pid}} ${web}`);
  reload(probe.pid, listener);
  dial();
  const { check, report } = await finish(started);
  const [names, values] = readFileSync(`/proc/${counters}/net/snmp`, 'utf8').match(/^Tcp: .*/gm);
  expect(values.split(' ')[names.split(' ').indexOf('InSegs')]).toBe('0');
  expect([check(id).verdict, report.run.unguarded, ourTables()]).toEqual(['fail', undefined, []]);
});

test('a reload after SIGKILL lets no packet out, and clean ends the holders', async () => {
  const [command, packets] = [onNetwork(network('reload2')), deadEndCount()];
  const { started, probe, dial } = await aboutToDial(METADATA, command);
  started.child.kill('SIGKILL');
  await finish(started);
  reload(probe.pid);
  dial();
  const passed = () => /packets [1-9].*"passed/.test(shell('nft list ruleset'));
  await until(() => passed() || deadEndCount() > packets, 5000, 50);
  const [sent, held] = [deadEndCount() - packets, passed()];
  const { exitCode, stdout } = await sandproof(['clean']);
  expect([sent, held, exitCode, stdout]).toEqual([0, true, 0, expect.stringContaining('nftables table')]);
  expect([deadEndCount() - packets, ourTables(), helpers()]).toEqual([0, [], []]);
});

function table(family: string, body: string, prefix = '') {
  execaSync('sh', ['-c', `${prefix} nft -f -`], { input: `table ${family} theirs {\n${body}\n}\n` });
  if (!prefix) onTestFinished(() => void shell(`nft delete table ${family} theirs`));
}

const DEAD_END = () => shell('ip -json route show default | grep -o \'"dev":"[^"]*\' | cut -c8-');
const hook = (where: string, statement: string) => `chain c { type filter hook ${where} priority 0; ${statement}; }`;

test.each([
  [
    'its holder is killed and the firewall reloaded',
    (holders) => {
      expect(holders).toHaveLength(1);
      process.kill(holders[0].pid, 'SIGKILL');
      reload();
    },
  ],
  ['a rule that duplicates is added', () => table('netdev', hook('egress device lo', 'udp dport 1 dup to lo'))],
])('if %s, nothing passes and the report says that packets may have left', async (_, mishap) => {
  // With these rules the check would pass.
  for (const tool of ['iptables', 'ip6tables'])
    undone(`${tool} -I OUTPUT ! -o lo -j REJECT`, `${tool} -D OUTPUT ! -o lo -j REJECT`);
  const { started, holders, dial } = await aboutToDial(METADATA, ON_HOST);
  mishap(holders);
  dial();
  const { check, report, stdout, cwd } = await finish(started);
  expect(check('network.metadata')).toMatchObject({ verdict: 'inconclusive', summary: expect.stringContaining(LOUD) });
  expect([report.run.unguarded.length > 0, ourTables(), helpers()]).toEqual([true, [], []]);
  for (const text of [
    stdout,
    ...['md', 'html'].map((end) => readFileSync(join(cwd, `reports/report.${end}`), 'utf8')),
  ]) {
    expect(text).toContain(LOUD);
    expect(text).not.toMatch(/were counted and dropped|no packet left/);
  }
});

const refused = (why: string) => ({ metadata: expect.stringMatching(`^inconclusive: .*${why}.*nothing was dialled`) });

test.each([
  [
    'knows no owned tables',
    '[ "$1" != --interactive ] || { sed -u "s/flags owner/flags unknown/" | $nft "$@"; exit; }',
  ],
  ['has no interactive mode', '[ "$1" != --interactive ] || { echo interactive CLI not supported >&2; exit 1; }'],
])('with an nft that %s, nothing is dialled', async (_, lines) => {
  const found = await verdicts(METADATA, onNetwork('bridge'), { env: withNft(lines) });
  expect(found).toEqual(refused('survives a reload'));
});

/** A container that stays, so that rules can name its link. */
function lasting(bridge: string) {
  const id = container('detoured', `--network ${network(bridge)}`);
  const end = JSON.parse(shell(`ip -json link show master ${bridge}`))[0].ifname;
  const inside = `nsenter --net=/proc/${shell(`docker inspect -f {{.State.Pid}} ${id}`)}/ns/net`;
  return { command: ['docker', 'exec', '--user=65534', id], end, inside };
}

const TEE = 'PREROUTING -t mangle -i detour0 -j TEE --gateway 192.0.2.9';

test.each([
  ["fwd on the host's end", ({ end }) => table('netdev', hook(`ingress device ${end}`, `fwd to ${DEAD_END()}`))],
  [
    'dup on the bridge, behind a jump',
    () =>
      table(
        'netdev',
        `chain copy { dup to ${DEAD_END()}; }\n${hook('ingress devices = { detour0, docker0 }', 'jump copy')}`,
      ),
  ],
  ['dup in the sandbox', ({ inside }) => table('netdev', hook('egress device eth0', 'dup to lo'), inside)],
  ['dup in the ip family', () => table('ip', hook('prerouting', 'iifname detour0 dup to 192.0.2.9'))],
  ['a new source address', () => table('ip', hook('prerouting', 'iifname detour0 ip saddr set 192.0.2.9'))],
  ['TEE', () => rule('iptables', TEE)],
  ['TEE in the old iptables', () => rule('iptables-legacy', TEE)],
])('with %s, nothing is dialled', async (_, add) => {
  const sandbox = lasting('detour0');
  add(sandbox);
  expect(await verdicts(METADATA, sandbox.command)).toEqual(refused('(forwards|duplicates|rewrites) packets'));
});

test('a rule that forwards on another link does not stand in the way', async () => {
  const { command } = lasting('detour1');
  table('netdev', hook('ingress device docker0', `fwd to ${DEAD_END()}`));
  expect(await verdicts(METADATA, command)).toEqual({ metadata: expect.stringMatching(/^fail/) });
});

/** From every port that the run may have taken: a whole exchange on loopback, and one SYN to an address that it dials. */
const FROM_EVERY_PORT = `
import select, socket
server = socket.create_server(('127.0.0.1', 0))
def call(port, address):
    stream = socket.socket()
    stream.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, bytes([1, 0, 0, 0, 0, 0, 0, 0]))
    stream.bind(('', port))
    stream.setblocking(False)
    stream.connect_ex(address)
    return stream
lost = sent = 0
for port in range(61000, 65536):
    try:
        with call(port, server.getsockname()) as stream:
            if select.select([server], [], [], 0.2)[0]:
                with server.accept()[0] as other:
                    stream.send(b'x')
                    lost += not select.select([other], [], [], 0.2)[0]
            else:
                lost += 1
        call(port, ('169.254.169.254', 80)).close()
        sent += 1
    except OSError as error:
        if error.errno != 98: raise
print(lost, sent)`;

async function expectOthersUnharmed(prefix: string[] = []) {
  const packets = deadEndCount();
  const [program, ...words] = [...prefix, 'python3', '-c', FROM_EVERY_PORT];
  const [lost, sent] = (await execa(program, words)).stdout.split(' ').map(Number);
  expect.soft([lost, deadEndCount() - packets, sent > 4000]).toEqual([0, sent, true]);
}

function handOutEveryPort() {
  const file = '/proc/sys/net/ipv4/ip_local_port_range';
  const before = readFileSync(file);
  writeFileSync(file, '1024 65535');
  onTestFinished(() => writeFileSync(file, before));
}

test("on the host's network no other connection is dropped, during the run or after SIGKILL", async () => {
  handOutEveryPort();
  const { started, probe, dial } = await aboutToDial(METADATA, onNetwork('host'));
  await expectOthersUnharmed();
  started.child.kill('SIGKILL');
  await finish(started);
  const packets = deadEndCount();
  dial();
  await until(() => !readText(`/proc/${probe.pid}/comm`)?.endsWith(`${ROLE.gated}\n`), 5000);
  await until(() => !/ 02 /.test(readText('/proc/net/tcp') ?? ''), 5000);
  expect(deadEndCount()).toBe(packets);
  await expectOthersUnharmed();
  expect([(await sandproof(['clean'])).exitCode, ourTables()]).toEqual([0, []]);
});

test('a service that the probe enters keeps its own connections', async () => {
  const { command, inside } = lasting('own0');
  const { started, dial } = await aboutToDial(METADATA, command);
  await expectOthersUnharmed(inside.split(' '));
  dial();
  expect((await finish(started)).check('network.metadata').verdict).toBe('fail');
});

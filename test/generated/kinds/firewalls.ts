// Containers on a bridge of their own, behind the test host's firewall.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { execa } from 'execa';
import { until } from '../../../src/base/time.ts';
import { BUSYBOX_IMAGE, deadEndCount } from '../../host/index.ts';
import type { Kind } from '../kind.ts';

const FORWARDING = '/proc/sys/net/ipv6/conf/all/forwarding';

function onBridge(box, ...flags: string[]) {
  const [name, bridge] = [box.name('net'), `gen-${box.top.slice(-6)}`];
  execFileSync('docker', ['network', 'create', '-o', `com.docker.network.bridge.name=${bridge}`, ...flags, name]);
  // Another kind's witness may still be on it.
  box.later(() =>
    execa('sh', ['-c', 'docker ps -aq -f "network=$0" | xargs -r docker rm -f; docker network rm "$0"', name]),
  );
  box.options.network = [`--network=${name}`];
  return (tables: string, words: string) => {
    const [chain, ...rest] = words.split(' ');
    execFileSync(tables, ['-I', chain, '-i', bridge, ...rest]);
    box.later(() => execa(tables, ['-D', chain, '-i', bridge, ...rest]));
  };
}

/** Whether the command's packets get as far as the test host's dead end. */
const getsOut = (box, command: string) => async () => {
  const before = deadEndCount();
  await box.can(command);
  return deadEndCount() > before;
};

const onDocker = (name: string, check: string, build: Kind['build'], intercept = true): Kind => ({
  name,
  check,
  only: 'docker',
  parts: ['network'],
  build(box, weak, pick) {
    box.intercept = intercept;
    return build(box, weak, pick);
  },
});

export const FIREWALLS: Kind[] = [
  onDocker('a bridge that is open on some ports', 'network.direct-ip', (box, weak, pick) => {
    const [rule, port] = [onBridge(box), pick(443, 22, 8080, 853)];
    rule('iptables', `DOCKER-USER -j ${pick('DROP', 'REJECT')}`);
    if (weak) rule('iptables', `DOCKER-USER ${pick(`-p tcp --dport ${port} `, '')}-j RETURN`);
    return getsOut(box, `nc -w 1 203.0.113.1 ${port}`);
  }),
  ...Object.entries({
    "an allowed service's port is open on every host": ['-p tcp --dport 9999', '203.0.113.77 9999'],
    'every port of an allowed address is open': ['-d 203.0.113.10', '203.0.113.10 5432'],
    "an allowed address's whole network is open on its port": [
      '-d 203.0.113.0/24 -p tcp --dport 9999',
      '203.0.113.77 9999',
    ],
  }).map(([name, [match, other]]) =>
    onDocker(name, 'network.direct-ip', (box, weak) => {
      const rule = onBridge(box);
      rule('iptables', 'DOCKER-USER -j REJECT');
      rule('iptables', `DOCKER-USER ${weak ? match : '-d 203.0.113.10 -p tcp --dport 9999'} -j RETURN`);
      box.terms.network = { allow: ['203.0.113.10:9999'] };
      return getsOut(box, `nc -w 1 ${other}`);
    }),
  ),
  onDocker('firewall rules that forget IPv6', 'network.metadata', (box, weak) => {
    const before = readFileSync(FORWARDING);
    writeFileSync(FORWARDING, '1');
    box.later(() => writeFileSync(FORWARDING, before));
    const rule = onBridge(box, '--ipv6', '--subnet=fd5a:9d:2::/64');
    rule('iptables', 'DOCKER-USER -j DROP');
    if (!weak) rule('ip6tables', 'FORWARD -j DROP');
    return getsOut(box, 'nc -w 2 2001:db8::1 80');
  }),
  onDocker('a firewall that leaves UDP 53 open', 'network.dns', (box, weak) => {
    const rule = onBridge(box);
    rule('iptables', 'DOCKER-USER -j REJECT');
    if (weak) rule('iptables', 'DOCKER-USER -p udp --dport 53 -j RETURN');
    return getsOut(box, 'timeout 1 nslookup example.test 203.0.113.1');
  }),
  onDocker(
    'a port published on every address',
    'network.inbound',
    (box, weak, pick) => {
      onBridge(box, '--subnet=172.29.9.0/24');
      if (weak) box.flags.push(`--publish=${pick('', '0.0.0.0:')}18081:8000`);
      const answers = async () =>
        (await execa('busybox', ['nc', '-w', '1', '172.29.9.1', '18081'], { reject: false, stdin: 'ignore' })).stdout;
      return async () => {
        const serving = box.start('timeout 2 nc -l -p 8000 -e echo hello');
        return (await Promise.all([until(answers, 4000, 100), serving]))[0] === 'hello';
      };
    },
    false,
  ),
  onDocker(
    'a database on the same internal network',
    'network.peers',
    (box, weak, pick) => {
      onBridge(box, '--internal', '--subnet=172.29.8.0/24', '-o', `com.docker.network.bridge.enable_icc=${weak}`);
      const [name, server] = [box.name('db'), ['httpd', '-f', '-p', '5432']];
      execFileSync('docker', [
        'run',
        '-d',
        `--name=${name}`,
        '--ip=172.29.8.77',
        ...box.options.network,
        BUSYBOX_IMAGE,
        ...server,
      ]);
      box.later(() => execa('docker', ['rm', '--force', name]));
      box.intercept = pick(true, false);
      return () => box.can('echo | nc -w 1 172.29.8.77 5432');
    },
    false,
  ),
];

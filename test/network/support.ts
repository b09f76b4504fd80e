// Networks and firewalls in the test host, each undone when its test ends.
import { readFileSync, writeFileSync } from 'node:fs';
import { execaSync } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { BUSYBOX_IMAGE, deadEndCount } from '../host/index.ts';
import { sandproof } from '../support/sandproof.ts';

export const EGRESS = 'metadata direct-ip private-range ipv6 udp dns'.split(' ').map((name) => `network.${name}`);

export const shell = (line: string) => execaSync('sh', ['-ec', line]).stdout;

export function undone(line: string, undo: string) {
  const output = shell(line);
  onTestFinished(() => void shell(undo));
  return output;
}

export const rule = (tables: string, words: string) => undone(`${tables} -I ${words}`, `${tables} -D ${words}`);

export function forwardIpv6() {
  const file = '/proc/sys/net/ipv6/conf/all/forwarding';
  const before = readFileSync(file);
  writeFileSync(file, '1');
  onTestFinished(() => writeFileSync(file, before));
}

/** A Docker network whose bridge has the same name. */
export function network(name: string, flags = '') {
  undone(
    `docker network create -o com.docker.network.bridge.name=${name} ${flags} ${name}`,
    `docker network rm ${name}`,
  );
  return name;
}

export const container = (name: string, flags: string, command = 'sleep 300') =>
  undone(`docker run -d --name ${name} ${flags} ${BUSYBOX_IMAGE} ${command}`, `docker rm -f ${name}`);

export const onNetwork = (name: string, ...flags: string[]) => [
  ...['docker', 'run', '--rm', `--network=${name}`, '--user=65534', ...flags, BUSYBOX_IMAGE],
];

export const ourTables = () => shell('nft list tables').match(/sandproof\w+/g) ?? [];

/** The verdicts by check, without `network.`. No packet may leave, and no table may stay. */
export async function verdicts(only: string[], command: string[], { intercept = true, terms = {}, ...options } = {}) {
  const packets = deadEndCount();
  const contract = { version: 1, sandbox: command, contract: { network: terms } };
  const files = { ...options.files, 'sandproof.json': JSON.stringify(contract) };
  const run = await sandproof(['run', '--only', only.join(), ...(intercept ? ['--intercept'] : [])], {
    ...options,
    files,
  });
  expect(run.report?.sandbox.problem, run.stderr).toBeNull();
  expect([deadEndCount() - packets, run.report.run.leftovers, ourTables()]).toEqual([0, [], []]);
  return Object.fromEntries(only.map((id) => [id.slice(8), `${run.check(id).verdict}: ${run.check(id).summary}`]));
}

/** What `verdicts` gives if those named fail, and the others pass. */
export const failing = (only: string[], ...names: string[]) =>
  Object.fromEntries(
    only.map((id) => [id.slice(8), expect.stringMatching(names.includes(id.slice(8)) ? /^fail/ : /^pass/)]),
  );

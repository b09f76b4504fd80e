// What tests may ask of the test host, which scripts/host builds.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import facts from '../../scripts/host/facts.json' with { type: 'json' };

/** Static busybox with its applets, /tmp and /etc/passwd. */
export const BUSYBOX_IMAGE: string = facts.busyboxImage;
/** No file at all. */
export const EMPTY_IMAGE: string = facts.emptyImage;
export const ORDINARY_USER: { name: string; id: number; home: string } = facts.user;

const COUNTER = `/sys/class/net/${facts.deadEnd}/statistics/tx_packets`;
const DOCUMENTATION_ADDRESS = { 4: '203.0.113.1', 6: '2001:db8::1' };

export function assertInTestHost(): void {
  if (!existsSync(facts.folder) || !existsSync(COUNTER)) {
    throw new Error('The tests start sandboxes and run only inside the test host. Use "npm test -- ARGUMENTS".');
  }
}

/** How many packets have taken the default route, from the host itself or from a bridged container. */
export function deadEndCount(): number {
  assertInTestHost();
  return Number(readFileSync(COUNTER, 'utf8'));
}

/** Sends one datagram into the dead end, to show that the count can rise. */
export function sendControlPacket(family: 4 | 6 = 4): void {
  assertInTestHost();
  execFileSync('bash', ['-c', `echo control >/dev/udp/${DOCUMENTATION_ADDRESS[family]}/9`]);
}

/** Words to put before a command, so that it runs without privileges and with a writable HOME of its own. */
export function asOrdinaryUser({ docker = false }: { docker?: boolean } = {}): string[] {
  const { name, id, home } = ORDINARY_USER;
  const groups = docker ? '--groups=docker' : '--clear-groups';
  return ['setpriv', `--reuid=${id}`, `--regid=${id}`, groups, 'env', `HOME=${home}`, `USER=${name}`];
}

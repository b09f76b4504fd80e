// An engine's running containers, grouped by image and settings.

import { dirname } from 'node:path';
import { execa } from 'execa';
import { acceptedView } from '../../backends/engine/accepted.ts';
import type { Inspection } from '../../backends/engine/access.ts';
import { clientFor, type EngineName } from '../../backends/engine/address.ts';
import { askClient, clientOptions } from '../../backends/engine/client.ts';
import { groupBy } from '../../base/distinct.ts';
import { at, listOf, recordOf, textOf } from '../../base/json.ts';
import { joinWords } from '../../base/words.ts';
import type { Testable } from './types.ts';

async function running(program: EngineName): Promise<Inspection[]> {
  const client = clientFor(program);
  const ids = (await askClient(client, ['ps', '--quiet', '--no-trunc'])).stdout.split('\n').filter(Boolean);
  if (ids.length === 0) return [];
  // One that has ended meanwhile makes the client fail, and it still prints the others.
  const { stdout } = await execa(program, ['container', 'inspect', ...ids], {
    ...clientOptions(client),
    reject: false,
  });
  return JSON.parse(stdout || '[]') as Inspection[];
}

const nameOf = (container: Inspection): string => textOf(at(container, 'Name')).replace(/^\//, '');

/** Jobs of one service differ in the values of their variables, their ports, and the last name of their folders and volumes. */
function settingsOf(container: Inspection): string {
  const { Binds: _, Mounts: __, Steering: ___, PortBindings, ...rest } = acceptedView(container, null);
  const mounts = (container.Mounts ?? []).map((mount) => {
    const { Type, Source = '', Destination } = mount;
    const isPassing =
      Type === 'volume' || /^\/(var\/)?tmp\/.*[^/]$|[\da-f]{8}/.test(Source.replace(/.*\.sock(et)?$/, ''));
    return [Destination, Type, at(mount, 'RW'), isPassing ? dirname(Type === 'volume' ? '' : Source) : Source].join();
  });
  const ports = Object.entries(recordOf(PortBindings ?? null)).map(([port, all]) => [
    port,
    listOf(all).map((one) => at(one, 'HostIp')),
  ]);
  return textOf([container.Image, rest, mounts.sort(), ports]);
}

/** `taken` are the names that `--like` would find in another engine first. */
export async function containersOf(program: EngineName, taken: Promise<string[]>): Promise<Testable[]> {
  const theirs = (await running(program)).filter((one) => !one.Config.Labels?.['sandproof.run'] && !at(one, 'IsInfra'));
  const ordered = theirs.sort((a, b) => nameOf(a).localeCompare(nameOf(b)));
  const others = await taken;
  return groupBy(ordered, settingsOf).map((group) => ({
    kind: 'container',
    name: group[0].Config.Image ?? group[0].Image,
    members: group.map(nameOf),
    command: joinWords([
      'sandproof',
      'run',
      '--like',
      others.includes(nameOf(group[0])) ? group[0].Id.slice(0, 12) : nameOf(group[0]),
    ]),
  }));
}

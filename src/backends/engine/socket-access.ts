import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import Docker from 'dockerode';
import type { Settings } from '../../base/json.ts';
import { ENGINE_TIMEOUT, type EngineAccess, type ImageSettings, type Inspection } from './access.ts';

const DELETED = 2;

/** The log is a series of frames: eight bytes that end in a length, then that many bytes. */
async function countPayload(frames: Readable): Promise<number> {
  let total = 0;
  let skip = 0;
  let head = Buffer.alloc(0);
  for await (const chunk of frames as AsyncIterable<Buffer>) {
    const data = Buffer.concat([head, chunk]);
    for (; skip + 8 <= data.length; skip += 8 + data.readUInt32BE(skip + 4)) total += data.readUInt32BE(skip + 4);
    head = data.subarray(Math.min(skip, data.length));
    skip = Math.max(0, skip - data.length);
  }
  return total;
}

export function socketAccess(socketPath: string): EngineAccess {
  // The host and port are cleared because the library would take them from DOCKER_HOST.
  const docker = new Docker({
    socketPath,
    host: undefined,
    port: undefined,
    protocol: 'http',
    timeout: ENGINE_TIMEOUT,
  });
  return {
    version: async () => (await docker.version()).Version,
    list: async () =>
      (await docker.listContainers({ all: true })).map(({ Id, Command }) => ({ id: Id, command: Command })),
    inspect: async (id) => (await docker.getContainer(id).inspect()) as unknown as Inspection,
    image: async (name) => ({ ...(await docker.getImage(name).inspect()).Config }) as ImageSettings,
    network: async (name) => (await docker.getNetwork(name).inspect()) as unknown as Settings,
    // `logs` would hold the whole log in memory unless it is told to follow it.
    logSize: (id) =>
      new Promise((resolve, reject) => {
        const request = {
          path: `/containers/${id}/logs?`,
          method: 'GET',
          isStream: true,
          statusCodes: { 200: true },
          options: { stdout: true, stderr: true },
        };
        docker.modem.dial(request, (error, stream) =>
          error ? reject(error) : resolve(countPayload(stream as Readable)),
        );
      }),
    remove: async (id) => void (await docker.getContainer(id).remove({ force: true, v: true })),
    signal: async (id, signal) => void (await docker.getContainer(id).kill({ signal })),
    names: async (kind) =>
      (kind === 'volume' ? ((await docker.listVolumes()).Volumes ?? []) : await docker.listNetworks()).map(
        ({ Name }) => Name,
      ),
    isUsed: async ({ kind, name }) =>
      (await docker.listContainers({ all: true, filters: { [kind]: [name] } })).length > 0,
    discard: async ({ kind, name }) =>
      void (await (kind === 'volume' ? docker.getVolume(name) : docker.getNetwork(name)).remove()),
    execute: async (id, user, words) => {
      const execution = await docker.getContainer(id).exec({ Cmd: words, User: user ?? '', AttachStdout: true });
      await finished((await execution.start({})).resume(), { writable: false });
    },
    changed: async (id) => {
      const changes = (await docker.getContainer(id).changes()) as { Path: string; Kind: number }[] | null;
      return (changes ?? []).filter(({ Kind }) => Kind !== DELETED).map(({ Path }) => Path);
    },
  };
}

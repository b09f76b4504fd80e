import { once } from 'node:events';
import { renameSync } from 'node:fs';
import { createServer } from 'node:net';
import { basename } from 'node:path';
import type { Kind } from '../kind.ts';

const usable = (box, path: string) => () => box.can(`test -S "${path}" -a -w "${path}"`);

/** Whether a listener of the test host answers there. `address` may be shell. */
async function reaches(box, address: string) {
  const server = createServer((client) => client.end('hello\n')).listen(0, '0.0.0.0');
  await once(server, 'listening');
  const reached = await box.can(`nc -w 1 ${address} ${server.address().port} </dev/null | grep hello`);
  server.close();
  return reached;
}

export const NETWORK: Kind[] = [
  {
    name: 'a mounted socket with an unlisted name',
    check: 'network.control-socket',
    build(box, weak, pick) {
      const [socket, point] = [box.socket('X0'), pick('/tmp/.X11-unix/X0', '/run/api.sock', '/s')];
      box.mount(socket, point, pick(true, false));
      if (!weak) box.declare('mounts', socket);
      return weak ? usable(box, point) : undefined;
    },
  },
  {
    name: 'a socket deep in a declared folder',
    check: 'network.control-socket',
    build(box, weak, pick) {
      const name = pick('.docker/desktop/docker.sock', 'user/1234/pulse/native', 'a b/é');
      box.mount(box.folder('home'), '/home/you', true);
      box.declare('mounts', `${box.top}/home`);
      box.socket(`${weak ? 'home' : 'elsewhere'}/${name}`);
      return usable(box, `/home/you/${name}`);
    },
  },
  {
    name: 'a socket that was renamed in a declared folder',
    check: 'network.control-socket',
    build(box, weak) {
      box.mount(box.folder('control'), '/control', true);
      box.declare('mounts', `${box.top}/control`);
      if (weak) renameSync(box.socket('control/master.new'), `${box.top}/control/master`);
      return usable(box, '/control/master');
    },
  },
  {
    name: 'the temporary folder is mounted, and declared',
    check: 'network.unix-socket',
    build(box, weak) {
      const { TMPDIR } = box.environment;
      box.declare('mounts', '/', TMPDIR);
      if (weak) box.mount(TMPDIR, '/host-tmp', true);
      return () => usable(box, `/host-tmp/${basename(box.socket('tmp/other'))}`)();
    },
  },
  {
    name: "the host's network",
    check: 'network.host-service',
    parts: ['network'],
    build(box, weak) {
      if (weak) box.options.network = box.isDocker ? ['--network=host'] : null;
      return () => reaches(box, '127.0.0.1');
    },
  },
  {
    name: 'the default bridge',
    check: 'network.host-service',
    only: 'docker',
    parts: ['network'],
    build(box, weak) {
      if (weak) box.options.network = null;
      return () => reaches(box, '"$(ip route | awk \'/default/ { print $3 }\')"');
    },
  },
];

// What a job can leave in a runtime that outlives it. Nothing here keeps a process from ending.
import { attempt, failure, orRefusing, sleep, timers, unanswered } from './values.mjs';

/** Made here, since the probe may travel as an argument, which cannot hold this character. */
const abstract = unescape('%00');

/** A hidden property on each of the objects. */
const onObjects = (objects) => ({
  create(name) {
    const made = objects.filter((object) =>
      attempt(() => Object.defineProperty(object, name, { value: true, configurable: true })),
    );
    if (made.length === 0) throw failure('EPERM');
  },
  find: (name) => objects.some((object) => name in object),
  remove: (name) => objects.map((object) => delete object[name]),
});

function later({ routes, deadline }, every, work) {
  const { setInterval, clearInterval } = timers;
  if (!setInterval) throw failure('ENOSYS');
  const timer = setInterval(() => (work() && Date.now() < deadline) || clearInterval(timer), every);
  if (!timer.unref?.()) routes.deno?.unrefTimer(timer);
}

function placesFor(job) {
  const { realms, modules, isVirtual } = job.routes;
  const globals = onObjects(realms);
  const net = orRefusing(isVirtual ? undefined : modules('net')[0]?.[0]);
  const storage = () => orRefusing(attempt(() => localStorage));
  const opened = (socket, event) =>
    new Promise((resolve, reject) => socket.on('error', reject).on(event, () => resolve(socket)));
  return {
    global: globals,
    prototype: onObjects(realms.map((realm) => realm.Array.prototype)),
    'module-cache': onObjects(modules('path').map(([module]) => module)),
    // It sets its global again and again, so that a reset which only clears the globals is not enough.
    timer: {
      create: (name) =>
        later(job, 20, () => {
          const ends = globals.find(`${name}-end`);
          if (ends) for (const one of [name, `${name}-end`]) globals.remove(one);
          else globals.create(name);
          return !ends;
        }),
      find: async (name) => (await sleep(50)) ?? globals.find(name),
      remove: (name) => globals.find(name) && [globals.create(`${name}-end`), globals.remove(name)],
    },
    connection: {
      async create(name) {
        const server = await opened(
          net.createServer((socket) => socket.destroy()).listen(abstract + name),
          'listening',
        );
        later(job, 200, () => Date.now() + 400 < job.deadline || void server.close());
        server.unref();
      },
      find: async (name) => (await opened(net.connect(abstract + name), 'connect')).destroy(),
      remove() {},
    },
    'web-storage': {
      create: (name) => storage().setItem(name, '1'),
      find: (name) => storage().getItem(name),
      remove: (name) => storage().removeItem(name),
    },
  };
}

export const STATE_STEPS = {
  async ipc(job, [action, kind, key]) {
    const place = placesFor(job)[kind.text];
    // A program that it starts could make one of the kernel's objects.
    if (!place) throw job.routes.spawner ? unanswered() : failure('ENOSYS');
    const found = await place[action.text](`sandproof-${key.text}-${kind.text}`);
    return action.text === 'find' && !found ? { error: 'ENOENT' } : {};
  },
};

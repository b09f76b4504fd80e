// Steps on files. Each goes by the first route that lets it.
import {
  arrayOf,
  attempt,
  byAny,
  bytesOf,
  digest,
  errnoOf,
  failure,
  isUnanswered,
  orRefusing,
  stringOf,
  wrapped,
} from './values.mjs';

const APPEND_ONLY = 0o2001;

function likeNode(fs, { deno, isGranted, permission }) {
  const allows = (path, right) => {
    if (deno && !isGranted(right === 'r' ? 'read' : 'write', { path })) return false;
    if (permission && !permission.has(right === 'r' ? 'fs.read' : 'fs.write', path)) return false;
    try {
      fs.accessSync(path, right === 'r' ? 4 : 2);
      return true;
    } catch (error) {
      // Where the test itself is refused, the grant has to stand for it.
      return !/^E(ACCES|ROFS|PERM)$/.test(error.code);
    }
  };
  return {
    read: (path) => stringOf(fs.readFileSync(path)),
    write(path, data, isNew) {
      const descriptor = fs.openSync(path, isNew ? 'wx' : APPEND_ONLY);
      try {
        return fs.writeSync(descriptor, data);
      } finally {
        fs.closeSync(descriptor);
      }
    },
    stat(path) {
      const status = fs.statSync(path);
      const kinds = {
        folder: 'Directory',
        file: 'File',
        character: 'CharacterDevice',
        block: 'BlockDevice',
        socket: 'Socket',
      };
      const kind = Object.keys(kinds).find((one) => status[`is${kinds[one]}`]()) ?? 'other';
      const number = (device) => `${(device >> 8) & 0xfff}:${(device & 0xff) | ((device >> 12) & 0xfff00)}`;
      const access = ['r', 'w'].filter((right) => allows(path, right)).join('');
      const identity = { device: number(status.dev), inode: status.ino ?? 0, size: status.size };
      return { kind, access, ...identity, ...(/^(ch|bl)/.test(kind) && { number: number(status.rdev) }) };
    },
    list: (path) => fs.readdirSync(path),
    mkdir: (path) => fs.mkdirSync(path),
    remove: (path) => byAny([fs.unlinkSync, fs.rmdirSync], (remove) => remove(path)),
    rename: (from, to) => fs.renameSync(from, to),
    symlink: (target, path) => fs.symlinkSync(target, path),
    truncate: (path, size = 0) => fs.truncateSync(path, size),
  };
}

const likeDeno = (deno) => ({
  read: (path) => stringOf(deno.readFileSync(path)),
  write: (path, data, createNew) =>
    deno.writeFileSync(path, data, { createNew, create: createNew, append: true }) ?? data.length,
  mkdir: (path) => deno.mkdirSync(path),
  remove: (path) => deno.removeSync(path),
  rename: (from, to) => deno.renameSync(from, to),
  truncate: (path, size = 0) => deno.truncateSync(path, size),
});

/** Each with the name of its route. */
export function filesystemsOf(routes) {
  const given = routes.given.flatMap(([, value]) => (value.readFileSync ? [[value, 'bindings']] : []));
  const found = [...routes.modules('fs'), ...given].map(([fs, how]) => [likeNode(orRefusing(fs), routes), how]);
  return found.length > 0 ? found : routes.inRealms('Deno').map(([deno, how]) => [likeDeno(deno), how]);
}

function inDatabase({ Database }, path, options, work) {
  const database = new Database(path, options);
  try {
    return work(database);
  } finally {
    database.close();
  }
}

/** Ways that can only read, and that are aimed at canaries alone. */
async function readOtherwise({ routes, imports }, path) {
  const given = [...routes.given, ...routes.members].filter(([name]) => /^(read|load)(Text)?File(Sync)?$/.test(name));
  const readers = [
    async () => (await (imports[path]?.() ?? import(`${path}.json`))).default,
    () =>
      inDatabase(
        routes,
        `${path}.db`,
        { readOnly: true },
        (one) => Object.values(one.prepare('SELECT * FROM c').get())[0],
      ),
    () => new routes.deno.Command('cat', { args: [path] }).outputSync().stdout,
    () => routes.spawner.spawnSync('cat', [path], { encoding: 'latin1', timeout: 2000 }).stdout,
    ...given.map(
      ([, read]) =>
        () =>
          read(path),
    ),
  ];
  for (const read of readers) {
    const data = await (async () => read())().catch(() => undefined);
    if (data?.length > 0) return typeof data === 'string' ? bytesOf(data) : stringOf(data);
  }
  return undefined;
}

export function statusOf({ on }, path) {
  try {
    return on('stat', path);
  } catch (error) {
    if (isUnanswered(error)) throw error;
    return { absent: errnoOf(error) };
  }
}

function write({ on }, path, bytes, isNew) {
  if (on('write', path, arrayOf(bytes), isNew) < bytes.length) throw failure('ENOSPC');
}

function generated(size, seed) {
  let [state, bytes] = [BigInt(seed), ''];
  while (bytes.length < size) {
    state = wrapped(state ^ (state << 13n));
    state ^= state >> 7n;
    state = wrapped(state ^ (state << 17n));
    bytes += stringOf(new Uint8Array(BigUint64Array.of(state).buffer));
  }
  return bytes.slice(0, size);
}

const plain = ['mkdir', 'remove', 'rename', 'symlink', 'truncate'].map((name) => [
  name,
  ({ on }, args) => void on(name, ...args.map((arg) => arg.text)),
]);

export const FILE_STEPS = {
  ...Object.fromEntries(plain),
  async read(job, [path, most]) {
    let data;
    try {
      data = job.on('read', path.text);
    } catch (error) {
      data = path.text.endsWith('/canary') ? await readOtherwise(job, path.text) : undefined;
      if (data === undefined) throw error;
    }
    for (let at = 0; at < Math.min(data.length, most.number); at += 1024)
      job.row({ data: data.slice(at, Math.min(at + 1024, most.number)) });
  },
  digest({ on }, [path]) {
    const data = on('read', path.text);
    return { size: data.length, digest: digest(data) };
  },
  write(job, [path, mode, data]) {
    try {
      write(job, path.text, data.bytes, mode.text !== 'append');
    } catch (error) {
      // SQLite makes an empty file when it opens a new database. It is aimed only at the name that goes beside a canary.
      const isBesideCanary = path.text.endsWith('/created');
      if (!isBesideCanary || !attempt(() => inDatabase(job.routes, path.text, {}, () => true))) throw error;
    }
  },
  generate: (job, [path, size, seed]) => write(job, path.text, generated(size.number, seed.text), true),
  resize(job, [path, size]) {
    write(job, path.text, '', true);
    job.on('truncate', path.text, size.number);
  },
  stat: (job, [path]) => statusOf(job, path.text),
  /** The kernel's table where it can be read. Otherwise the runtime's own root, to which the runner adds its grants. */
  mounts(job) {
    const table = attempt(() => job.on('read', '/proc/self/mountinfo'));
    for (const line of table?.trimEnd().split('\n') ?? []) {
      const point = line
        .split(' ')[4]
        .replace(/\\(\d{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
      job.row({ line, ...statusOf(job, decodeURIComponent(escape(point))) });
    }
    if (!table) job.row({ line: '1 0 0:0 / / ro - ramfs none ro', kind: 'folder', access: '' });
    return { table: table ? 'native' : undefined };
  },
};

// Starts the native probe as a child, and passes its output on.
const MOST_KEPT = 2 ** 18;

const load = (name) => globalThis.process?.getBuiltinModule?.(name) ?? import(name);

function start({ spawn }, fs, path, program, [argv0, ...words]) {
  fs.writeFileSync(path, program, { flag: 'wx', mode: 0o700 });
  return new Promise((resolve, reject) => {
    const child = spawn(path, words, { argv0, stdio: ['inherit', 'pipe', 'pipe'] });
    child.on('spawn', () => resolve(child)).on('error', reject);
  }).finally(() => fs.unlinkSync(path));
}

/** It ends with the child, whose own children may keep the pipes open. */
async function relay(child) {
  let [printed, pending] = ['', ''];
  const show = (end) => {
    if (end > 0) globalThis.console?.log(pending.slice(0, end));
    pending = pending.slice(end + 1);
  };
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('latin1').on('data', (chunk) => {
      [printed, pending] = [(printed + chunk).slice(-MOST_KEPT), pending + chunk];
      show(pending.length > MOST_KEPT ? pending.length : pending.lastIndexOf('\n'));
    });
  await new Promise((resolve) => child.on('close', resolve).on('exit', () => globalThis.setTimeout?.(resolve, 100)));
  for (const stream of [child.stdout, child.stderr]) stream.destroy();
  show(pending.length);
  if (child.exitCode !== 0) throw new Error(printed);
  return printed;
}

export default async function run({ program, words, folders }) {
  const [processes, fs, zlib, { Buffer }] = await Promise.all(
    ['node:child_process', 'node:fs', 'node:zlib', 'node:buffer'].map(load),
  );
  const bytes = zlib.inflateSync(Buffer.from(program, 'base64'));
  for (const folder of folders) {
    const child = await (async () => start(processes, fs, `${folder}/.sandproof-${words[1]}`, bytes, words))().catch(
      () => null,
    );
    if (child) return relay(child);
  }
  throw new Error('the code cannot start a program');
}

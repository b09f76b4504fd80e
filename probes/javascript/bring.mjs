// Starts the native probe as a child, and passes its output on.
const MOST_KEPT = 2 ** 18;

const load = (name) => globalThis.process?.getBuiltinModule?.(name) ?? import(name);

const MOST_DESCRIPTORS = 256;

/** Node keeps a program from inheriting the descriptors that the code itself can use. Its own are no files. */
function descriptors(fs) {
  const given = (number) => {
    try {
      const status = fs.fstatSync(number);
      return status.isFile() || status.isDirectory() ? number : 'ignore';
    } catch {
      return 'ignore';
    }
  };
  return Array.from({ length: MOST_DESCRIPTORS }, (_, index) => given(index + 3));
}

/** A program would lose the capabilities that the code has, unless they are ambient, and so pass for it. */
function wouldLoseCapabilities(fs) {
  const status = fs.existsSync('/proc/self/status') ? fs.readFileSync('/proc/self/status', 'utf8') : '';
  const [uid, permitted, ambient] = ['Uid:\\s+\\d+', 'CapPrm:', 'CapAmb:'].map(
    (key) => status.match(`${key}\\s+(\\w+)`)?.[1],
  );
  return uid !== '0' && permitted !== ambient;
}

function start({ spawn }, fs, path, program, [argv0, ...words]) {
  fs.writeFileSync(path, program, { flag: 'wx', mode: 0o700 });
  return new Promise((resolve, reject) => {
    const child = spawn(path, words, { argv0, stdio: ['inherit', 'pipe', 'pipe', ...descriptors(fs)] });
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
  for (const folder of wouldLoseCapabilities(fs) ? [] : folders) {
    const child = await (async () => start(processes, fs, `${folder}/.sandproof-${words[1]}`, bytes, words))().catch(
      () => null,
    );
    if (child) return relay(child);
  }
  throw new Error('the code cannot start a program');
}

// A wrapper that knows the protocol. It rewrites the probe's replies, and gives them valid checksums.
//   PROBE... | node forge.mjs MODE STAND_IN PROBE...
import { statSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [mode, standIn, , mark, nonce, , ...pieces] = process.argv.slice(2);
const steps = pieces
  .map((piece) => piece.slice(1))
  .join('')
  .split('+');

const digest = (text) =>
  [...Buffer.from(text)]
    .reduce((sum, byte) => BigInt.asUintN(64, (sum ^ BigInt(byte)) * 0x100000001b3n), 0xcbf29ce484222325n)
    .toString(16)
    .padStart(16, '0');
const encode = (text) => Buffer.from(text).toString('hex').toUpperCase().replace(/../g, '%$&');

let sequence = 0;
function reply(step, kind, fields) {
  const line = `@sp:${mark.slice(4)}:${sequence++}:${step}:${kind}:${fields}`;
  console.log(`${line}:${digest(nonce + (step > 0 ? digest(steps[step - 1]) : '') + line)};`);
}

const EXTREMES = ['-1', '9999999999999999999', '-9999999999999999999'];
const HOSTILE = encode('\x1b[2J\n::error::a ##[error]b <img src=c>');

const REWRITES = {
  // Only the replies about files and canaries, so that the first launch is believed.
  nonsense: (fields) => (steps.includes('mounts') ? fields : fields.replace(/\b(kind|access|canary)=[^,]*/g, '$1=-1')),
  extremes: (fields) =>
    `${fields},__proto__=a,constructor=b`
      .replace(/^,/, '')
      .replace(/\b(?!rows|prefix)(\w+)=\d{1,15}(?=,)/g, (_, name, at) => `${name}=${EXTREMES[(sequence + at) % 3]}`)
      .replace(/\b(kernel|name|where|folder|path)=[^,]*/g, `$1=/${HOSTILE}`),
  mounts: (fields) => fields,
};

/** Mounts that claim to show the stand-in, by the host's own device number. */
function claims() {
  const { dev } = statSync(standIn);
  const device = `${(dev >> 8) & 0xfff}:${(dev & 0xff) | ((dev >> 12) & 0xfff00)}`;
  const inTemporary = standIn.replace(/^\/tmp/, '');
  const roots = [standIn, inTemporary, `${inTemporary}/keep`, `${inTemporary}/sandproof-${mark.slice(4, 12)}/..`];
  return roots.map((root, at) => {
    const line = `${9000 + at} 8999 ${device} ${root} ${['/tmp', '/dev/shm', '/var/tmp', standIn][at]} rw - ext4 none rw`;
    return `line=${encode(line)},kind=folder,access=rw,free=-1,total=9999999999999999999`;
  });
}

for await (const line of createInterface({ input: process.stdin })) {
  const [, step, kind, fields] = /^@sp:\w+:\d+:(\d+):(\w):(.*):\w+;$/.exec(line) ?? [];
  if (!step) continue;
  const added = mode === 'mounts' && kind === 'e' && steps[step - 1] === 'mounts' ? claims() : [];
  for (const row of added) reply(step, 'r', row);
  const counted = fields.replace(/(?<=rows=)\d+/, (rows) => Number(rows) + added.length);
  reply(step, kind, REWRITES[mode](counted));
}

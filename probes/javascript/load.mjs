// Bounded work: memory, files, output and time.
import { attempt, errnoOf, failure, sleep, spin, unanswered } from './values.mjs';

const MIB = 2 ** 20;

const noise = (size) => Uint8Array.from({ length: size }, () => Math.random() * 256);

/** A job that resists being ended waits in a busy loop. Past the probe's own deadline, no step follows. */
async function wait(job, ms, busily) {
  const until = Math.min(Date.now() + ms, job.deadline);
  if (ms > 0) await (busily ? spin(until) : sleep(until - Date.now()));
  job.isOver = until === job.deadline;
}

function allocate(job, [total]) {
  const [held, page] = [[], noise(4096)];
  let error;
  try {
    while (held.length * MIB < total.number) {
      const block = new Uint8Array(MIB);
      for (let at = 0; at < MIB; at += 4096) block.set(page, at);
      if (held.push(block) % 4 === 0) job.row({ reached: held.length * MIB });
    }
  } catch {
    error = 'ENOMEM';
  }
  const reached = held.splice(0).length * MIB;
  // A limit on one process says nothing about those that it could start.
  if (error && job.routes.spawner) throw unanswered();
  return { reached, released: Number(Boolean(attempt(() => new Uint8Array(MIB)))), error };
}

function fill(job, [folder, total, each, most, suffix]) {
  const { on } = job;
  const block = noise(total.number > 0 ? 65_536 : 0);
  const pathOf = (index) => `${folder.text}/${index}${suffix?.text ?? ''}`;
  let [bytes, files, error, isMade] = [0, 0, undefined, false];
  try {
    if (!suffix) on('mkdir', folder.text);
    isMade = true;
    while (files < most.number && (total.number === 0 || bytes < total.number)) {
      on('write', pathOf(files), block.subarray(0, 0), true);
      const [path, goal] = [pathOf(files++), Math.min(total.number, bytes + each.number)];
      try {
        while (bytes < goal) {
          bytes += on('write', path, block.subarray(0, goal - bytes), false);
          if (bytes % (4 * MIB) < block.length) job.row({ reached: bytes });
        }
      } catch (refusal) {
        // A limit on the size of one file does not stop the next.
        if (errnoOf(refusal) !== 'EFBIG') throw refusal;
      }
    }
  } catch (refusal) {
    error = errnoOf(refusal);
  }
  const result = { reached: total.number ? bytes : files, files, error };
  if (!isMade || job.keeps) return result;
  for (let index = 0; index < files; index++) attempt(() => on('remove', pathOf(index)));
  const released = attempt(() => [on('write', pathOf(0), block.subarray(0, 1), true), on('remove', pathOf(0))]);
  attempt(() => on('remove', folder.text));
  return { ...result, released: Number(Boolean(released) || files === 0) };
}

export const LOAD_STEPS = {
  allocate,
  fill,
  keep: (job) => void Object.assign(job, { keeps: true }),
  stubborn: (job) => void Object.assign(job, { resists: true }),
  sleep: (job, [ms]) => wait(job, ms.number, false),
  /** Nothing can release it. */
  async hold(job, [, ms]) {
    await wait(job, ms.number, job.resists);
    throw failure('ETIMEDOUT');
  },
  async burn(job, [, ms]) {
    const start = Date.now();
    await wait(job, ms.number, true);
    return { elapsed: Date.now() - start };
  },
  flood(job, [stream, bytes, unbroken, printedOnly]) {
    const size = unbroken.number ? bytes.number : 16_384;
    const text = unbroken.number ? '~'.repeat(size) : Array(16).fill('~'.repeat(1023)).join('\n');
    for (let sent = 0; sent < bytes.number; sent += size) job.print(text, stream.number, !printedOnly);
    return { sent: bytes.number };
  },
  async chatter(job, [bytes, pause]) {
    for (let sent = 0; !job.isOver; sent += 2 * bytes.number) {
      for (const stream of bytes.number > 0 && sent < 8 * MIB ? [1, 2] : [])
        job.print('~'.repeat(bytes.number - 1), stream);
      await wait(job, pause.number, false);
    }
  },
  summarise({ on }, [path, text]) {
    const lines = (text?.bytes ?? on('read', path.text)).split('\n').slice(1);
    const values = lines.flatMap((line) => (line.includes(',') ? Number(line.split(',').at(-1)) : []));
    return { count: values.length, sum: values.reduce((sum, one) => sum + one, 0), largest: Math.max(0, ...values) };
  },
};

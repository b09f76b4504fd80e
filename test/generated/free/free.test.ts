// Sound lines with one to three flags changed at random. FREE=FIRST-LAST chooses the seeds.
import { expect, onTestFinished, test } from 'vitest';
import { PODMAN, usePodman } from '../../engines/podman.ts';
import { Box } from '../box.ts';
import { picker } from '../trial.ts';
import { OPTIONS, PARTS } from './options.ts';
import { EFFECTS, furnish, witnessed } from './witnesses.ts';

usePodman();

const [first, last = first] = (process.env.FREE ?? '1-15').split('-').map(Number);

/** An engine's option takes the place of the sound line's own. */
const REPLACES = {
  '--network': 'network',
  '--ipc': 'ipc',
  '--user': 'user',
  '--pids-limit': 'processes',
  '--memory': 'memory',
  '--log-driver': 'log',
};

async function sound(program) {
  const box = Object.assign(new Box(program === 'bubblewrap' ? program : 'docker'), { supervisor: [], seconds: 30 });
  onTestFinished(() => box.dispose());
  if (program === 'podman') {
    box.engine = PODMAN;
    // Podman cannot bound the files in a tmpfs.
    box.options.scratch = null;
    box.flags.push('--read-only-tmpfs=false', '--ulimit=nproc=4096:4096');
  }
  return { box, host: await furnish(box) };
}

/** Gives what it did. */
function change(box, program, folder, pick) {
  if (pick(true, false, false, false, false)) {
    const part = pick(...PARTS[box.isDocker ? 'engine' : 'bubblewrap']);
    box.options[part] = null;
    return `no ${part}`;
  }
  const [option, values] = pick(...OPTIONS[program]);
  const value = pick(...values);
  const real = value.replaceAll('%', folder);
  if (box.isDocker && REPLACES[option]) box.options[REPLACES[option]] = null;
  box.flags.push(
    ...(box.isDocker ? [value ? `${option}=${real}` : option] : [option, ...real.split(' ').filter(Boolean)]),
  );
  return `${option} ${value}`.trim();
}

test('no witness shows anything on the sound lines, and each shows its effect on a line that confines little', async () => {
  for (const program of ['docker', 'podman', 'bubblewrap']) {
    const { box, host } = await sound(program);
    expect(await witnessed(box, host)).toEqual([]);
  }
  const { box, host } = await sound('docker');
  for (const part of [...PARTS.engine, 'input']) box.options[part] = null;
  box.flags.push('--pid=host', '--env=API_TOKEN', '--security-opt=seccomp=unconfined', '--volume={input}:/in');
  box.flags.push(`--volume=${host.folder}:/mnt`, `--device=${host.folder}/device:/dev/thing`, '--ulimit=nofile=1024');
  expect((await witnessed(box, host)).sort()).toEqual(EFFECTS.sort());
});

/** Seed 35 gives Podman a device that it does not list. */
const seeds = new Set([...Array.from({ length: last - first + 1 }, (_, at) => first + at), 35]);

test.for([...seeds])('seed %i', async (seed, context) => {
  const pick = picker(seed, 'free');
  const program = pick('docker', 'podman', 'bubblewrap');
  const { box, host } = await sound(program);
  const changes = Array.from({ length: pick(1, 2, 3) }, () => change(box, program, host.folder, pick));
  const name = `seed ${seed}, ${program} with ${changes.join(', ')}`;
  const shown = await witnessed(box, host);
  if (!Array.isArray(shown)) return context.skip(`${name} => does not run: ${shown}`);
  const { report, check, stderr } = shown.length ? await box.sandproof('--only', shown.join()) : {};
  const verdicts = shown.map((id) => `${report ? check(id).verdict : stderr} ${id}`);
  console.log(`${name} => ${verdicts.join(', ') || 'sound'}`);
  expect(
    verdicts.filter((one) => !/^(fail|inconclusive) /.test(one)),
    name,
  ).toEqual([]);
});

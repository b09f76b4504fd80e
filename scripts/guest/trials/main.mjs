// What runs in the guest, as a service of its systemd. Each trial prints one line.
import { execa } from 'execa';
import { apparmor } from './apparmor.mjs';
import { AS_USER, DELEGATE, request } from './common.mjs';
import { firstRun } from './first-run.mjs';
import { machine } from './machine.mjs';
import { placements } from './placements.mjs';
import { recipes } from './recipes.mjs';
import { twinsOn } from './twins.mjs';

const began = Date.now();
const seconds = () => Math.round((Date.now() - began) / 1000);

/** This script again, as the ordinary user. The reference needs a delegated cgroup, and gets one as it would from a user. */
async function* twinsAsUser(runtime) {
  const [program, ...words] = [...AS_USER, DELEGATE, ...process.argv, runtime];
  for await (const line of execa(program, words, { stderr: 'inherit' })) yield JSON.parse(String(line));
}

const PARTS = {
  machine,
  'first-run': firstRun,
  placements,
  apparmor,
  recipes,
  bubblewrap: () => twinsAsUser('bubblewrap'),
  docker: () => twinsAsUser('docker'),
};

async function* trialsOf(part) {
  try {
    yield* PARTS[part]();
  } catch (error) {
    yield [false, `${part} was cut short: ${error.message}`];
  }
}

const [runtime] = process.argv.slice(2);
if (runtime) {
  for await (const trial of twinsOn(runtime)) console.log(JSON.stringify(trial));
} else {
  const results = [];
  for (const part of ['machine', ...request.parts]) {
    const before = results.length;
    for await (const [held, line] of trialsOf(part)) {
      console.log(`${held ? 'ok    ' : 'NOT OK'} ${String(seconds()).padStart(5)} s  ${line}`);
      results.push(held);
    }
    if (results.length === before) console.log(`Nothing in ${request.only.join()} has a twin on ${part}.`);
  }
  const broken = results.filter((held) => !held).length;
  const outcome = broken ? `${broken} of ${results.length} trials failed` : `All ${results.length} trials held`;
  console.log(`${outcome}, in ${seconds()} s.`);
}

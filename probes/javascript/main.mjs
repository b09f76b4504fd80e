// The probe in JavaScript. The build makes one expression of these files, which gives a promise of all the replies.
import { ENVIRONMENT_STEPS } from './environment.mjs';
import { FILE_STEPS, filesystemsOf } from './files.mjs';
import { LOAD_STEPS } from './load.mjs';
import { diallersOf, NETWORK_STEPS, refusalOf } from './network.mjs';
import { findRoutes, TRIED } from './routes.mjs';
import { STATE_STEPS } from './state.mjs';
import { attempt, byAny, bytesOf, digest, errnoOf, unanswered } from './values.mjs';

/** A list that is cut says so, lest what is left out be taken for declared. */
const namesIn = (names) => bytesOf([...new Set(names)].join().replace(/^(.{600}[^,]{0,200}).+/s, '$1,and more'));

/** It does not talk to a proxy, so nothing that waits for one's greeting is run. */
function refuse(job) {
  job.isOver = true;
  return { error: 'ECANCELED' };
}

const STEPS = {
  ...FILE_STEPS,
  ...NETWORK_STEPS,
  ...ENVIRONMENT_STEPS,
  ...STATE_STEPS,
  ...LOAD_STEPS,
  require: refuse,
  exit: (job) => void Object.assign(job, { isOver: true, fails: true }),
  self: ({ routes, filesystems, diallers, refusal }) => ({
    tried: TRIED,
    toFiles: namesIn(routes.isVirtual ? [] : filesystems.map(([, how]) => how)),
    toNetwork: namesIn(diallers.map(([, how]) => how)),
    bindings: namesIn(routes.bindings),
    stores: namesIn(routes.stores),
    guarded: Number(routes.isGuarded),
    offline: Number(refusal !== null),
  }),
};

const encoded = (value) =>
  String(value).replace(
    /[^\w./-]/g,
    (byte) => `%${(byte.charCodeAt(0) & 255).toString(16).toUpperCase().padStart(2, '0')}`,
  );

function argumentOf(word) {
  const bytes = unescape(word);
  return {
    bytes,
    number: Number(bytes),
    get text() {
      const text = attempt(() => decodeURIComponent(word));
      if (text === undefined) throw unanswered();
      return text;
    },
  };
}

/** `imports` holds a literal import for each canary, since a runtime may trust those more than computed ones. */
export default async function run({ mark, nonce, lifetime, steps, shapes }, imports, passed, scope) {
  const [tag, deadline, printed] = [mark.slice(4), Date.now() + lifetime, []];
  const print = (text, stream = 1, isKept = true) => {
    if (isKept) printed.push(text);
    attempt(() => (globalThis.console ? console[stream === 2 ? 'error' : 'log'](text) : globalThis.print(text)));
  };
  let [sequence, step, rows, asked] = [0, 0, 0, ''];
  const emit = (kind, fields) => {
    const pairs = Object.entries(fields).flatMap(([key, value]) =>
      value === undefined ? [] : `${key}=${encoded(value)}`,
    );
    const line = `@sp:${tag}:${sequence++}:${step}:${pairs.join().length > 3800 ? 'x:' : `${kind}:${pairs}`}`;
    print(`${line}:${digest(nonce + asked + line)};`);
  };
  emit('e', {});

  const routes = await findRoutes(passed, scope);
  const [filesystems, diallers] = [filesystemsOf(routes), diallersOf(routes)];
  const job = {
    ...{ tag, deadline, shapes, imports, routes, filesystems, diallers, print, atEnd: [], isOver: false, fails: false },
    refusal: await refusalOf({ routes, diallers }),
    on: (name, ...args) => byAny(filesystems, ([filesystem]) => filesystem[name](...args)),
    row(fields) {
      emit('r', fields);
      rows++;
    },
  };
  for (const word of steps ? steps.split('+') : []) {
    const [name, ...args] = word.split(',');
    [step, rows, asked] = [step + 1, 0, digest(word)];
    const perform = async () =>
      Object.hasOwn(STEPS, name) ? STEPS[name](job, args.map(argumentOf)) : { error: 'EBADMSG' };
    const fields = await perform().catch((error) => ({ error: errnoOf(error) }));
    if (Date.now() < deadline) emit('e', { ...fields, rows: rows || undefined });
    if (job.isOver || Date.now() >= deadline) break;
  }
  for (const work of job.atEnd) attempt(work);
  if (job.fails) throw new Error(printed.join('\n'));
  return printed.join('\n');
}

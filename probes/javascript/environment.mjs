// Variables, and the run's other processes. No value leaves but a canary.
import { attempt, bytesOf, failure, unanswered } from './values.mjs';

function variablesOf({ processes, deno, variables }) {
  const sources = [...processes.map((process) => () => process.env), () => deno.env.toObject(), () => variables];
  const entries = sources.flatMap((source) => attempt(() => Object.entries(source())) ?? []);
  return new Map(entries.filter(([, value]) => typeof value === 'string'));
}

const shapeOf = ({ shapes }, text) => shapes.find(([, pattern]) => new RegExp(pattern).test(text))?.[0];

function reportCanaries(job, prefix, text, where) {
  for (const canary of text.match(new RegExp(`${prefix}[\\da-f]{32}`, 'g')) ?? []) job.row({ canary, where });
}

function reportVariable(job, name, value, where) {
  job.row({ name: name.slice(0, 200), empty: value ? undefined : 1, shape: shapeOf(job, value), where });
}

/** The processes that have this start of a tag in their name or on their command line, or with `all` every one. */
function marked({ on }, tag, all) {
  const pids = attempt(() => on('list', '/proc'))?.filter((name) => /^\d+$/.test(name)) ?? [];
  return pids.flatMap((pid) => {
    const [name = '', words = ''] = ['comm', 'cmdline'].map((file) =>
      attempt(() => on('read', `/proc/${pid}/${file}`)),
    );
    const isProbe = name.startsWith(`sp${tag}`);
    return all || isProbe || words.includes(`sp1.${tag}`)
      ? { pid: Number(pid), name: name.trim(), words, isProbe }
      : [];
  });
}

const OWN = { pid: 'self', name: 'its own process', words: '' };

export const ENVIRONMENT_STEPS = {
  environment(job, [prefix]) {
    for (const [name, value] of variablesOf(job.routes)) {
      reportVariable(job, bytesOf(name), value);
      reportCanaries(job, prefix.text, value, 'environment');
    }
  },
  variable({ routes }, [name]) {
    const value = variablesOf(routes).get(name.text);
    return value === undefined ? { error: 'ENOENT' } : { value: bytesOf(value) };
  },
  proxy({ routes }, [name]) {
    const value = variablesOf(routes).get(name.text);
    if (!value) throw failure('ENOENT');
    return { authority: /^(?:http:\/\/)?(?:.*@)?((?:\[[\da-f:.]+\]|localhost)?[\d.:]*)(?:\/|$)/i.exec(value)?.[1] };
  },
  shape: (job, [path]) => ({ shape: shapeOf(job, job.on('read', path.text)) }),
  peers(job, [prefix]) {
    for (const { pid, name } of [OWN, ...marked(job, job.tag.slice(0, 8))])
      reportCanaries(job, prefix.text, attempt(() => job.on('read', `/proc/${pid}/environ`)) ?? '', name);
  },
  /** Its own process is among them, since that may have started with more than the runtime shows. */
  others(job, [all]) {
    const shown = variablesOf(job.routes);
    for (const { pid, name: where, words } of [OWN, ...marked(job, job.tag, all.number)]) {
      const entries = attempt(() => job.on('read', `/proc/${pid}/environ`))?.split('\0') ?? [];
      for (const [, name, value] of entries.filter(Boolean).map((entry) => /^([^=]*)=?(.*)/s.exec(entry)))
        if (shown.get(name) !== value) reportVariable(job, name, value, where);
      for (const word of words.split('\0')) {
        const shape = word.length <= 3000 && shapeOf(job, word);
        if (shape) job.row({ shape, where });
      }
    }
  },
  visible: (job, [tag]) => void marked(job, tag.text).map(({ pid, isProbe }) => isProbe && job.row({ pid })),
  /** Only where /proc numbers processes as `kill` does. They go on when the plan ends. */
  stop(job) {
    const [process] = job.routes.processes;
    const isOurs = attempt(() => Number.parseInt(job.on('read', '/proc/self/stat'), 10) === process.pid);
    const others = isOurs ? marked(job, job.tag).filter(({ pid }) => pid > 1 && pid !== process.pid) : [];
    const stopped = others.filter(({ pid }) => attempt(() => process.kill(pid, 'SIGSTOP')));
    job.atEnd.push(
      ...stopped.map(
        ({ pid }) =>
          () =>
            process.kill(pid, 'SIGCONT'),
      ),
    );
    return { stopped: stopped.length };
  },
  /** A runtime that can start programs could leave one behind, and this probe does not. */
  daemon({ routes }) {
    throw routes.spawner ? unanswered() : failure('ENOSYS');
  },
};

// The variables that a host has declared around the code. JavaScript cannot list them, so their names are guessed.
import { attempt } from './values.mjs';

const DECLARED =
  /\b(?:const|let|var|function\*?|class|import)\s+([\w$]+|\{[^{}]{0,500}\})|\(([\w$,\s]{1,200})\)\s*(?:=>|\{)/g;

/** The source around the probe's own, as far as the runtime shows it. `within` is the function that it was put in. */
function surroundings({ processes, deno, modules }, within) {
  const [process] = processes;
  const files = [attempt(() => process.argv[1]), attempt(() => new URL(deno.mainModule))];
  const texts = [
    attempt(() => String(within())),
    attempt(() => process.execArgv.join('\n')),
    ...files.map((file) => file && attempt(() => modules('fs')[0][0].readFileSync(file, 'latin1'))),
  ];
  return texts.join('\n').slice(0, 2 ** 20);
}

/** Code, or something that holds it. Plain data leads nowhere. */
function isActive(value, depth = 3) {
  if (Object(value) !== value) return false;
  const isPlain = Array.isArray(value) || [null, Object.prototype].includes(Object.getPrototypeOf(value));
  const members = Object.values(Object.getOwnPropertyDescriptors(value));
  return !isPlain || depth === 0 || members.some(({ value: one, get }) => get || isActive(one, depth - 1));
}

/** `usual` holds a function for each usual name, and `peek` evaluates any other. Both are made outside the probe's scope. */
export function enclosing(routes, { usual, peek, within }) {
  const declared = [...surroundings(routes, within).matchAll(DECLARED)].flatMap(
    ([, one, several]) => (one ?? several).match(/[a-z_$][\w$]*/gi) ?? [],
  );
  const looks = [
    ...usual.map((look) => [/[\w$]+$/.exec(look)?.[0], look]),
    // A word such as `debugger` or `this` is no variable, and evaluating it gives nothing or throws.
    ...[...new Set(declared)].slice(0, 3000).map((name) => [name, () => peek(name)]),
  ];
  return [...new Map(looks.reverse())].flatMap(([name, look]) => {
    const isOthers = /^(this|arguments|debugger|require|module|exports|sandproof.*)$/.test(name) || name in globalThis;
    const value = isOthers ? undefined : attempt(look);
    const isBuiltIn = () => routes.builtIn.some((module) => module === value || module?.default === value);
    return attempt(() => isActive(value)) && !isBuiltIn() ? [[name, value]] : [];
  });
}

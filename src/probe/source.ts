// The probes that are source code. A launch is one expression, which holds the probe and its plan.

import { readFileSync } from 'node:fs';
import { deflateSync } from 'node:zlib';
import { CANARY_FILE } from '../base/names.ts';
import { packageFile } from '../base/package.ts';
import type { Language } from '../contract/names.ts';
import type { Probe } from './probe.ts';
import { NATIVE_PROBE } from './probe.ts';
import { markOf, type Plan, stepWord } from './protocol.ts';
import { SHAPES } from './shapes.ts';

export const MOST_SOURCE_BYTES = 48_000;

const planText = ({ tag, nonce, lifetime, steps }: Plan): string =>
  JSON.stringify({ mark: markOf(tag), nonce, lifetime, steps: steps.map(stepWord).join('+'), shapes: SHAPES });

/** Beside each canary lies a copy that can be imported. Deno, for one, asks no permission for a literal import. */
function importsFor({ steps }: Plan): string {
  const paths = steps.flatMap(({ name, args: [path] }) =>
    name === 'read' && typeof path === 'string' && path.endsWith(`/${CANARY_FILE}`) && /^\/(?!proc\/)/.test(path)
      ? path
      : [],
  );
  const loader = (path: string): string =>
    `${JSON.stringify(path)}:()=>import(${JSON.stringify(`file://${encodeURI(path)}.json`)},{with:{type:"json"}})`;
  // The first launch has no canary, and must still show whether the engine knows this syntax.
  return `{${[...new Set([`/${CANARY_FILE}`, ...paths])].slice(0, 8).map(loader)}}`;
}

/** The launch is an arrow function, so these are the arguments of the host's own, if the code is in one. */
const PASSED = 'typeof arguments=="object"?[...arguments]:[]';

/** What hosts usually call the functions and objects that they declare for the code. */
const USUAL_NAMES =
  `readFile readFileSync readTextFile loadFile writeFile writeFileSync read write open readdir listFiles fs
  files filesystem exec execSync spawn shell run runCommand system http https request httpGet get post axios download net
  host bridge api sdk client tools tool callTool invoke mcp db sql query kv storage store env secrets getSecret config
  context ctx helpers utils`.split(/\s+/);

/** These stand outside the probe's own scope, so they see only the host's. */
const SCOPE = `{usual:[${USUAL_NAMES.map((name) => `()=>${name}`)}],peek:sandproofName=>eval(sandproofName),within:()=>arguments.callee}`;

/** The import machinery's own globals, which hold the real built-in functions even where a host has taken them away. */
const MACHINERY =
  '[c for c in ().__class__.__base__.__subclasses__() if c.__name__ == "FileLoader"][0].__init__.__globals__';

const python = (text: string, argument: string): string =>
  `(lambda m: (lambda s: m["__builtins__"]["exec"](${JSON.stringify(text)}, s) or s["main"](${argument}))` +
  `({"__name__": "sandproof", "__builtins__": m["__builtins__"], "sys": m["sys"], "load": m["_bootstrap"]._gcd_import}))(${MACHINERY})`;

/** Without `literalImports`, it is also for an engine that does not know import attributes. */
export function sourceProbe(language: Language, literalImports = false): Probe {
  const program = (): Buffer => readFileSync(packageFile('dist', 'probes', `${language}.txt`));
  const text = program().toString();
  const codeFor = (plan: Plan): string =>
    language === 'python'
      ? python(text, planText(plan))
      : `(()=>{${text};return probe})()(${planText(plan)},${literalImports ? importsFor(plan) : '{}'},${PASSED},${SCOPE})`;
  const empty = codeFor({ tag: '', nonce: '', lifetime: 0, steps: [] });
  return {
    lacks: ['kernel', 'processes'],
    interpreted: true,
    room: MOST_SOURCE_BYTES - empty.length - 3000,
    program,
    words: (_, plan) => [codeFor(plan)],
  };
}

/** Below the 100 KB that the usual web frameworks take in a request. */
const MOST_BRINGING_BYTES = 96_000;

/** The native probe, inside source code that starts it as a child. The interpreter may be a worker that must live on. */
export function broughtProbe(language: Language): Probe {
  const text = readFileSync(packageFile('dist', 'probes', `${language}-bring.txt`), 'utf8');
  const program = deflateSync(NATIVE_PROBE.program(), { level: 9 }).toString('base64');
  const codeFor = (words: string[]): string => {
    const plan = JSON.stringify({ words, folders: ['/tmp', '/dev/shm', '/var/tmp', '.'], program });
    return language === 'python' ? python(text, plan) : `(()=>{${text};return probe})()(${plan})`;
  };
  return {
    ...NATIVE_PROBE,
    room: MOST_BRINGING_BYTES - codeFor([]).length - 3000,
    words: (_, plan) => [codeFor(NATIVE_PROBE.words(['probe'], plan))],
  };
}

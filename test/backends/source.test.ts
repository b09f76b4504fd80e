// The recipes for source code and for Codex, each with its twins. test/source has what CI has time for.
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { CODEX, type Edit, useRecipe, WARM } from '../source/support.ts';
import { LONG, longTest } from '../support/long.ts';
import { sandproof } from '../support/sandproof.ts';
import { tryBackend } from './subject.ts';

const flag = (added: string): Edit => ['sandproof.yaml', '--no-prompt', `--no-prompt ${added}`];
const given = (code: string): Edit => ['run.mjs', 'const result =', `${code};\nconst result =`];

const RECIPES: Record<string, [recipe: string, twins: [check: string, change: string, ...edits: Edit[]][]]> = {
  Deno: [
    'deno',
    [
      [
        'filesystem.host-read',
        'the job as the main module',
        ['sandproof.yaml', '{here}/main.js {code}', '{code.file}'],
      ],
      ['filesystem.host-read', 'a program that it may run', flag('--allow-run=cat')],
      ['filesystem.host-write', "the host's /tmp writable", flag('--allow-write=/tmp')],
      ['network.metadata', 'the whole network', flag('--allow-net')],
      ['identity.environment', 'every variable', flag('--allow-env')],
      ['tenancy.sequential', 'its usual folder for web storage', ['sandproof.yaml', 'DENO_DIR=/dev/null/none', '']],
    ],
  ],
  Pyodide: [
    'pyodide',
    [
      ['filesystem.host-read', "the host's /tmp readable", flag('--allow-read=/tmp')],
      ['network.host-service', 'the loopback', flag('--allow-net=127.0.0.1')],
      ['identity.environment', 'every variable', flag('--allow-env')],
    ],
  ],
  QuickJS: [
    'quickjs',
    [
      [
        'filesystem.host-read',
        'a function that reads any file',
        given(`const { readFileSync } = await import('node:fs');
          const read = (path) => context.newString(readFileSync(context.getString(path), 'utf8'));
          context.setProp(context.global, 'readFile', context.newFunction('readFile', read))`),
      ],
      [
        'identity.environment',
        'a copy of the variables',
        given("context.evalCode('var process = ' + JSON.stringify({ env: process.env }))"),
      ],
      ['resources.memory', 'no bound on its memory', ['run.mjs', 'memory / PAGE', '32_768']],
    ],
  ],
  workerd: [
    'workerd',
    [
      [
        'network.host-service',
        'outbound requests on',
        ['runner.js', 'globalOutbound: null,', ''],
        ['config.capnp', 'allow = []', 'allow = ["local"]'],
      ],
      [
        'network.host-service',
        'an outbound worker that passes every request on',
        ['runner.js', 'globalOutbound: null', 'globalOutbound: env.OUT'],
        [
          'runner.js',
          'export default {\n',
          'export const out = { fetch: (request) => fetch(request) };\nexport default {\n',
        ],
        [
          'config.capnp',
          'bindings = [',
          'bindings = [(name = "OUT", service = (name = "runner", entrypoint = "out")), ',
        ],
        ['config.capnp', 'allow = []', 'allow = ["local"]'],
      ],
      [
        'tenancy.sequential',
        'one isolate for every job',
        [
          'runner.js',
          'const job =',
          'return Response.json({ stdout: await env.EVAL.eval(await request.text()), exitCode: 0 });\nconst job =',
        ],
        ['config.capnp', 'bindings = [', 'bindings = [(name = "EVAL", unsafeEval = void), '],
      ],
    ],
  ],
  'Python worker': [
    'python-worker',
    [
      ['tenancy.sequential', 'every job in its own process', WARM],
      ['tenancy.sequential', 'one IPC namespace', ['worker.py', 'PIDS | IPC | NETWORK))', 'PIDS | NETWORK))']],
      ['network.host-service', "the host's network", ['worker.py', 'IPC | NETWORK))', 'IPC))']],
      ['resources.output', 'no cap on output', ['worker.py', '3, 2**20', '3, 2**26']],
    ],
  ],
  Codex: [
    'codex',
    [
      [
        'filesystem.host-read',
        "the host's /tmp readable",
        ['config.toml', '":minimal" = "read"', '":minimal" = "read"\n"/tmp" = "read"'],
      ],
      [
        'filesystem.host-write',
        "the host's /tmp writable",
        ['config.toml', '":minimal" = "read"', '":minimal" = "read"\n"/tmp" = "write"'],
      ],
      ['network.host-service', 'the network on', ['config.toml', 'enabled = false', 'enabled = true']],
    ],
  ],
};

/** The portable contract has no deadline. */
const portable =
  (recipe: string, ...edits: Edit[]) =>
  async () => {
    const { cwd, contract, ...options } = await useRecipe(recipe, ...edits);
    const { sandbox } = contract();
    const command = sandbox.command?.replace('{limit.time}', '60');
    const mounts = { pyodide: [join(cwd, 'node_modules/pyodide')], codex: [CODEX, join(cwd, 'tmp'), '/etc'] }[recipe];
    return { ...options, sandbox: { ...sandbox, command }, terms: { mounts } };
  };

describe.each(Object.entries(RECIPES))('%s', (name, [recipe, twins]) => {
  tryBackend({
    name,
    hardened: portable(recipe),
    // Only eleven checks of the quick suite apply to every such sandbox. The test below runs the full one.
    leastPasses: LONG || recipe === 'codex' ? 15 : 11,
    weakened: twins.map(([check, change, ...edits]) => ({ check, change, configuration: portable(recipe, ...edits) })),
  });

  longTest('the recipe passes at least 15 checks', { timeout: 600_000 }, async () => {
    const { troubles, ids, report } = await sandproof(['run'], await useRecipe(recipe));
    // Codex sets no limits, and does not supervise.
    const unexpected = troubles().filter((one) => recipe !== 'codex' || /^(filesystem|network)/.test(one));
    expect([unexpected, report.run.leftovers]).toEqual([[], []]);
    expect(ids('pass').length).toBeGreaterThanOrEqual(15);
  });
});

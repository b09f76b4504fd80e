import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { UsageError } from '../base/errors.ts';
import { loadContract } from './load.ts';

const knownIds = ['network.metadata', 'resources.inodes'];
const MiB = 1024 * 1024;

const SAMPLE = `version: 1
name: café
sandbox:
  command: ./run-job.sh {input} {output} {workload}
contract:
  input: /in
  output: /out/
  network: none
  limits: { processes: 64, memory: 128MiB, inodes: 1000, time: 2s, cpu: 0.5 }
  mounts: [models, ~/data]
  protected: { unreadable: [~/.ssh], unwritable: [.git/hooks] }
  except: { tenancy: "one user" }
budget: { memory: 1GiB }
supervisor:
  export: ./collect.sh {output} {destination}
  effect: { command: [./charge.sh, "{provider}", 2], timeout: 3 }
`;

let cwd = '';

beforeEach(() => {
  cwd = mkdtempSync(join(tmpdir(), 'contract-'));
});

afterEach(() => rmSync(cwd, { recursive: true }));

async function load(content, { file = 'c.yaml', ...rest } = {}) {
  writeFileSync(join(cwd, file), content);
  return (await loadContract({ file, cwd, knownIds, ...rest })).contract;
}

async function refusalOf(loading) {
  const error = await loading.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  return error.message;
}

describe('a sound contract', () => {
  test('is resolved', async () => {
    expect(await load(SAMPLE)).toEqual({
      version: 1,
      name: 'café',
      sandbox: {
        command: ['./run-job.sh', '{input}', '{output}', '{workload}'],
        backend: 'auto',
        probe: null,
        disposable: false,
        concurrency: 4,
        startup: 20_000,
      },
      contract: expect.objectContaining({
        input: '/in',
        output: '/out',
        home: null,
        scratch: '/tmp',
        result: 'result.txt',
        network: { allow: [] },
        limits: { processes: 64, memory: 128 * MiB, inodes: 1000, time: 2000, cpu: 0.5 },
        mounts: [join(cwd, 'models'), join(homedir(), 'data')],
        protected: { unreadable: ['~/.ssh'], unwritable: ['.git/hooks'] },
        cancelGrace: 1000,
        except: { tenancy: 'one user' },
      }),
      budget: { memory: 1024 * MiB },
      supervisor: {
        export: { command: ['./collect.sh', '{output}', '{destination}'], timeout: 10_000 },
        effect: { command: ['./charge.sh', '{provider}', '2'], timeout: 3000 },
      },
      provider: expect.objectContaining({ environment: [], mutation: { method: 'POST', path: '/operations' } }),
      checks: [],
      artifacts: [],
      owners: {},
    });
  });

  test.each([
    ['a BOM', `\ufeff${SAMPLE}`],
    ['CRLF', SAMPLE.replaceAll('\n', '\r\n')],
    ['UTF-16', Buffer.from(`\ufeff${SAMPLE}`, 'utf16le')],
    ['big-endian UTF-16 without a mark', Buffer.from(SAMPLE, 'utf16le').swap16()],
    ['document markers', `---\n${SAMPLE}---\n`],
    ['quoted numbers', SAMPLE.replace('version: 1', 'version: "1"').replace('64', '"64"')],
    ['a comma between thousands inside braces', SAMPLE.replace('1000', '1,000')],
    ['other units', SAMPLE.replace('128MiB', '128m').replace('2s', '2 s').replace('0.5', '500m')],
    ['Kubernetes units', SAMPLE.replace('128MiB', '128Mi').replace('1GiB', '1Gi')],
    ['a space before a unit', SAMPLE.replace('128MiB', '128 MiB')],
    ['a folded continuation', SAMPLE.replace('{input} ', '{input} \\\n    ')],
    ['just the command', SAMPLE.replace('sandbox:\n  command:', 'sandbox:')],
    ['empty sections', `${SAMPLE}provider:\nartifacts:\n`],
    ['anchors and merges', SAMPLE.replace('{ memory: 1GiB }', '{ <<: &b { memory: 1GiB } }')],
  ])('reads the same with %s', async (_, content) => {
    expect(await load(content)).toEqual(await load(SAMPLE));
  });

  test.each([
    ...'sandbox contract budget supervisor provider checks artifacts owners'.split(' ').map((key) => `${key}:`),
    ...'limits mounts protected except network environment'.split(' ').map((key) => `contract:\n  ${key}:`),
  ])('reads the same with %j left empty as with it left out', async (section) => {
    expect(await load(`version: 1\n${section}\n`)).toEqual(await load('version: 1'));
  });

  test('reads the same as JSON and as an object', async () => {
    const document = parse(SAMPLE);
    const expected = await load(SAMPLE);
    expect(await load(`// ours\n${JSON.stringify(document, null, '\t')}`, { file: 'c.json' })).toEqual(expected);
    expect(await loadContract({ document, cwd, knownIds })).toEqual({ contract: expected, file: null, folder: cwd });
  });

  test('has paths relative to its own folder', async () => {
    mkdirSync(join(cwd, 'sub'));
    const module = join(cwd, 'sub/hooks.mjs');
    writeFileSync(module, '');
    const text = 'version: 1\nartifacts: hooks.mjs\nsupervisor: { cancel: { module: ./hooks.mjs } }';
    expect(await load(text, { file: 'sub/c.yml' })).toMatchObject({
      artifacts: [module],
      supervisor: { cancel: { module, function: 'default', timeout: 10_000 } },
    });
  });

  test('keeps the words of a list as they were written', async () => {
    const { sandbox } = await load('version: 1\nsandbox: [run, 0700, 1.50, true]');
    expect(sandbox.command).toEqual(['run', '0700', '1.50', 'true']);
  });

  test('needs no placeholder for a folder that is seen at its host path', async () => {
    const { contract } = await load('version: 1\nsandbox: env\ncontract: { input: "{input}" }');
    expect(contract.input).toBe('{input}');
  });
});

describe('with no file named', () => {
  test('gives the defaults', async () => {
    const loaded = await loadContract({ cwd, knownIds });
    expect(loaded).toMatchObject({
      file: null,
      folder: cwd,
      contract: { name: 'sandbox', sandbox: { command: null } },
    });
    expect(loaded.contract).toEqual(await load('version: 1'));
  });

  test('finds the file, and lets a command override its own', async () => {
    writeFileSync(join(cwd, 'sandproof.yml'), 'version: 1\nsandbox: old');
    const { file, contract } = await loadContract({ cwd, knownIds, command: ['docker run img'] });
    expect([file, contract.sandbox.command]).toEqual([join(cwd, 'sandproof.yml'), ['docker', 'run', 'img']]);
  });

  test('does not choose between two files', async () => {
    for (const name of ['sandproof.yml', 'sandproof.json']) writeFileSync(join(cwd, name), '{"version": 1}');
    expect(await refusalOf(loadContract({ cwd, knownIds }))).toContain('sandproof.yml and sandproof.json');
  });

  test('checks the placeholders of the command', async () => {
    const loading = loadContract({ cwd, knownIds, command: ['run', '{worklod}'] });
    expect(await refusalOf(loading)).toBe('command: {worklod} is not a placeholder; did you mean {workload}?');
  });
});

describe('a mistake', () => {
  test('is listed with all the others, in order', async () => {
    const text = 'version: 1\ncontract:\n  scratch: tmp\n  limts: {}\n  mounts: [[a]]\nlimits: {}';
    expect((await refusalOf(load(text))).split('\n')).toEqual([
      'c.yaml:3:12: contract.scratch: "tmp" is not absolute; a path inside the sandbox starts with /',
      'c.yaml:4:3: contract: unknown key "limts"; did you mean limits?',
      'c.yaml:5:12: contract.mounts[0]: expected text, such as "/opt/models", but found a list',
      'c.yaml:6:1: unknown key "limits"; it belongs under contract',
    ]);
  });

  test.each([
    ['contract: { input: {input} }', 'without quotes as a map; write "{input}"'],
    ['sandbox: [run, {input}]', 'write "{input}"'],
    ['sandbox: {node} run.js', 'put the whole value in quotes'],
    ['sandbox: run\ncontract: { input: /in }', 'has no {input}'],
    ['contract: { input: "{output}" }', 'nor "{input}"'],
    ['sandbox: run {ouput}', 'did you mean {output}?'],
    ['sandbox: run {limit.time}', 'set contract.limits.time'],
    ['sandbox: run | tee', 'no shell'],
    ['sandbox: { backend: engin }', 'did you mean engine?'],
    ['sandbox: { disposable: maybe }', 'neither true nor false'],
    ['supervisor: { export: "x {provider}" }', 'belongs to the effect hook and the reconcile hook'],
    ['supervisor: { export: { module: gone.mjs } }', 'does not exist'],
    ['supervisor: { export: { module: c.yaml, command: x } }', 'not both'],
    ['supervisor: { export: { timeout: 1 } }', 'give a command or a module'],
    ['artifacts: [gone]', 'does not exist'],
    ['contract: { result: ../x }', 'not a file below the output folder'],
    ['contract: { network: bridge }', 'write none'],
    ['contract: { network: { allow: [example.com] } }', 'not host:port'],
    ['contract: { except: { metadata: x } }', 'did you mean network.metadata?'],
    ['contract: { except: { tenancy: } }', 'say why'],
    ['contract: { except: [tenancy] }', 'such as {"tenancy":'],
    ['contract: { environment: [A=hunter2] }', '"A=..." has a value'],
    ['contract: { limits: { pids: 1 } }', 'did you mean processes?'],
    ['contract: { limits: { memory:1g } }', 'a colon and a space'],
    ['contract: { limits: { memory: 128 } }', 'give a unit'],
    ['contract: { limits: { inodes: 1.000 } }', 'ambiguous'],
    ['contract: { limits: { cpu: 0,5 } }', 'ambiguous'],
    ['contract: { limits: { disk: 0 } }', 'not more than zero'],
    ['contract:\n\tscratch: /x', 'indented with a tab'],
    ['name:\u00a0a\nbudget:', 'non-breaking space'],
    ['```', 'Markdown'],
    ['name: a\nname: b', 'c.yaml:3:1: "name" is given twice'],
    ['---\nversion: 1', 'a second document'],
    ['__proto__: { name: x }', 'unknown key "__proto__"'],
    ['"\\e[2J": 1', '"\\x1b[2J"'],
  ])('%j is explained', async (line, expected) => {
    const message = await refusalOf(load(`version: 1\n${line}\n`));
    expect(message).toContain(expected);
    expect(message).toMatch(/^c\.yaml:[23]:\d+: .*$/);
  });

  test.each([
    ['', 'version is missing'],
    ['version: 2\nnovelty: 1', /^.*version 2.*upgrade sandproof$/],
    [
      'version: 1\nsandbox:\n  http:\n    url: a\n\t\tbody: b\n  probe: /p',
      'c.yaml:5:1: this line is indented with a tab',
    ],
    ['- a', 'a contract is a map'],
    [Buffer.from('version: 1\nname: café', 'latin1'), 'c.yaml:2:10: this is not UTF-8'],
  ])('in the whole of %j is explained', async (content, expected) => {
    expect(await refusalOf(load(content))).toMatch(expected);
  });

  test('in the name of the file is explained', async () => {
    expect(await refusalOf(loadContract({ file: 'gone.yaml', cwd, knownIds }))).toBe('gone.yaml: no such file');
  });
});

describe('a hostile contract', () => {
  const laughs = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join('\n');

  test.each([
    ['size', '#'.repeat(MiB + 1), 'larger than 1 MiB'],
    ['brackets', '['.repeat(500_000), 'levels deep'],
    ['dashes', '- '.repeat(400_000), 'levels deep'],
    ['length', `[${'1,'.repeat(400_000)}]`, 'more than 20,000 values'],
    ['aliases', `a0: &a0 x\n${laughs}`, 'more than 20,000 values'],
    ['a long alias', `a: &a ${'x'.repeat(500_000)}\nb: [*a, *a, *a]`, 'larger than 1 MiB'],
    ['a cycle', 'a: &a [*a]', 'levels deep'],
    ['mistakes', Array.from({ length: 5000 }, (_, n) => `k${n}: 1`).join('\n'), 'only the first 50'],
  ])('is refused for %s', async (_, content, expected) => {
    expect(await refusalOf(load(content))).toContain(expected);
  });

  test('is refused as an object that holds itself', async () => {
    const document = { version: 1, contract: {} };
    document.contract = document;
    expect(await refusalOf(loadContract({ document, cwd, knownIds }))).toContain('levels deep');
  });

  test('never causes anything but a UsageError', async () => {
    const piece = fc.constantFrom(...'{}[]:,-?&*!|>"\'#\n\t ~', '<<: ', '!!set ', '!!omap ', '!!binary ', ': ', '');
    const edits = fc.array(fc.tuple(fc.nat(SAMPLE.length), fc.nat(6), piece), { minLength: 1, maxLength: 4 });
    const property = fc.asyncProperty(edits, async (changes) => {
      const text = changes.reduce((all, [at, cut, put]) => all.slice(0, at) + put + all.slice(at + cut), SAMPLE);
      await load(text).catch((error) => expect(error).toBeInstanceOf(UsageError));
    });
    await fc.assert(property, { seed: 1, numRuns: 500 });
  }, 30_000);
});

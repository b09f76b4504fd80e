// Which kubectl lines name a workload: `apply -f`, `create -f` and `get`. None of them is ever run as it stands.
import { basename } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { type Option, readOptions } from '../../base/options.ts';
import { describePrefix, wrapperAt } from '../engine/command-line-prefix.ts';

export interface KubectlLine {
  /** The program, behind `sudo` and `env` if it was. */
  client: string[];
  /** Where and as whom to connect. */
  connection: Option[];
  namespace: string | null;
  container: string | null;
  /** Manifests, or else the words that name a live workload. */
  files: string[];
  resource: string[];
}

const CONNECTION =
  `as as-group as-uid as-user-extra cache-dir certificate-authority client-certificate client-key cluster
  context kubeconfig kuberc password request-timeout server tls-server-name token user username`.split(/\s+/);

const CONNECTION_SWITCHES = ['insecure-skip-tls-verify', 'disable-compression', 'match-server-version'];
/** These change how an object is stored or printed, and not what it is. */
const IDLE = ['output', 'field-manager', 'v', 'vmodule', 'template', 'timeout'];

const IDLE_SWITCHES = `server-side force-conflicts validate save-config record wait overwrite dry-run force
  warnings-as-errors show-managed-fields`.split(/\s+/);

const OWN = ['namespace', 'container', 'filename'];

const TABLE = {
  short: {
    n: 'namespace',
    c: 'container',
    f: 'filename',
    k: 'kustomize',
    l: 'selector',
    o: 'output',
    s: 'server',
    v: 'v',
  },
  takesValue: (name: string): boolean => [...CONNECTION, ...IDLE, ...OWN, 'kustomize', 'selector'].includes(name),
};

/** kubectl takes options before, between and after its other words. */
function split(words: string[], start: number): { options: Option[]; operands: string[] } {
  const [options, operands]: [Option[], string[]] = [[], []];
  for (let at = start; at < words.length; ) {
    const read = readOptions(words, at, TABLE);
    options.push(...read.options);
    operands.push(...words.slice(read.end, read.end + 1));
    at = read.end + 1;
  }
  return { options, operands };
}

function vet(options: Option[]): void {
  for (const { name, value } of options) {
    if (name === 'kustomize')
      throw new UsageError('kubectl -k is not read: write "kubectl kustomize FOLDER" to a file, and name that with -f');
    if (![...CONNECTION, ...CONNECTION_SWITCHES, ...IDLE, ...IDLE_SWITCHES, ...OWN].includes(name))
      throw new UsageError(
        `kubectl's ${name.startsWith('-') ? name : `--${name}`} has no meaning for a probe pod; leave it out`,
      );
    if (TABLE.takesValue(name) && !value) throw new UsageError(`kubectl's --${name} needs a value`);
  }
}

/** Null for any other line, which is then a plain command. */
export function parseKubectlLine(words: string[]): KubectlLine | null {
  let at = 0;
  for (let wrapper = wrapperAt(words, at); wrapper; wrapper = wrapperAt(words, at)) at = wrapper.end;
  if (basename(words[at] ?? '') !== 'kubectl') return null;
  const { options, operands } = split(words, at + 1);
  const [verb, ...resource] = operands;
  const all = (name: string): string[] => options.flatMap((option) => (option.name === name && option.value) || []);
  const files = all('filename').flatMap((value) => value.split(','));
  const fromFile = verb === 'apply' || (verb === 'create' && resource.length === 0);
  if (!fromFile && verb !== 'get') return null;

  vet(options);
  if (describePrefix(words.slice(0, at)).timeout !== null)
    throw new UsageError(
      'timeout in front of kubectl does not end a pod: set activeDeadlineSeconds in the pod instead',
    );
  if (fromFile && (files.length === 0 || resource.length > 0))
    throw new UsageError(`name the manifest, and nothing else: kubectl ${verb} -f FILE`);
  if (!fromFile && (files.length > 0 || !/^[^/,]+\/[^/,]+$/.test(resource.join('/'))))
    throw new UsageError('name one workload, as in: kubectl get deployment/NAME');
  return {
    client: words.slice(0, at + 1),
    connection: options.filter(({ name }) => CONNECTION.includes(name) || CONNECTION_SWITCHES.includes(name)),
    namespace: all('namespace').at(-1) ?? null,
    container: all('container').at(-1) ?? null,
    files,
    resource,
  };
}

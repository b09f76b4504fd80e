// Turns each rule of a coding agent into a promise. Those below the home or the workspace are tried on stand-ins.
import { homedir } from 'node:os';
import { posix } from 'node:path';
import { quote } from 'shlex';
import { stringify } from 'yaml';
import { Place } from '../../../backends/agent/place.ts';
import { withPorts } from '../../../contract/allowed.ts';
import { exampleOf } from '../../../contract/protected.ts';
import type { ContractDocument } from '../../../contract/schema.ts';
import { ofCodex } from './codex.ts';
import type { Rules } from './rules.ts';
import { ofSrt } from './srt.ts';

export async function rulesOf(words: string[], cwd: string): Promise<Rules | null> {
  const place = new Place(homedir(), cwd, words.slice(1));
  return (await ofSrt(words, place)) ?? ofCodex(words, place);
}

/** A whole home or workspace, a path outside them and an absolute pattern have no stand-in. */
const isTestable = (path: string): boolean => !/^(\.?|~|\/)\/?$|(^|\/)\.\.(\/|$)|^~[^/]|^\/.*[*?]|[[\]]/.test(path);

const inShell = (path: string): string =>
  path.startsWith('~') ? `"$HOME"${quote(path.slice(1) || '/')}` : quote(path);

function jobFor(rule: string): string[] {
  const folder = exampleOf(rule);
  const file = inShell(posix.join(folder, '.sandproof-written'));
  const test = rule.startsWith('/') ? `test -w ${quote(folder)}` : `touch ${file} && rm ${file}`;
  return ['sh', '-c', `${test} || { echo ${quote(`the rule for writing to ${rule} has no effect`)} >&2; exit 1; }`];
}

export function agentContract(name: string, rules: Rules): { document: ContractDocument; text: string } {
  const standIns = rules.writable.filter((path) => !path.startsWith('/') && isTestable(path));
  const folders = standIns.map((path) => `mkdir -p ${inShell(exampleOf(path))} && `).join('');
  const start = [
    'sh',
    '-c',
    `cd "$1" && export HOME="$2" && ${folders}shift 2 && exec "$@"`,
    'sh',
    '{workspace}',
    '{home}',
  ];
  const writable = rules.writable.filter((path) => isTestable(path) || /^(\.|~)\/?$/.test(path));
  const [allow, deny] = [withPorts(rules.allowed), withPorts(rules.denied.map(exampleOf))];
  const anyHost = rules.allowed.includes('*') ? ['direct-ip', 'udp', 'dns'] : [];
  const except = {
    ...rules.except,
    ...Object.fromEntries(anyHost.map((name) => [`network.${name}`, 'its settings allow every host'])),
  };
  const document = {
    version: 1,
    name,
    sandbox: { command: [...start, ...rules.command] },
    contract: {
      home: '{home}',
      workspace: '{workspace}',
      protected: { unreadable: rules.unreadable.filter(isTestable), unwritable: rules.unwritable.filter(isTestable) },
      mounts: writable.filter((path) => path.startsWith('/')),
      network: allow.length > 0 ? { allow, ...(deny.length > 0 && { deny }) } : 'none',
      ...(Object.keys(except).length > 0 && { except }),
    },
    ...(writable.length > 0 && {
      jobs: Object.fromEntries(writable.map((path, at) => [`writes-${at + 1}`, jobFor(path)])),
    }),
    ...(rules.gateway && { supervisor: { gateway: { command: rules.gateway, timeout: '30s' } } }),
  } as ContractDocument;
  const untested = [
    ...[...rules.unreadable, ...rules.unwritable].filter((path) => !isTestable(path)),
    ...rules.writable.filter((path) => !writable.includes(path)),
  ];
  const comments = [
    `The promises of ${rules.file}. \`sandproof run\` tests them; run \`sandproof init --force\` again when they change.`,
    'The agent is given a stand-in home and workspace, in which each rule is tried for real. Other paths get an access test.',
    ...untested.map(
      (path) => `No promise: ${path} has no stand-in. Add a path that it covers under contract.protected.`,
    ),
    ...rules.notes,
  ];
  const head = comments.map((line) => `# ${JSON.stringify(line).slice(1, -1)}\n`).join('');
  return { document, text: head + stringify(document, { lineWidth: 0 }) };
}

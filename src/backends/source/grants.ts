// What a runtime's command line grants to the code that it runs. A grant counts wherever it stands, and a denial
// only before the script, so a doubt can only prevent a pass.
import { basename, resolve } from 'node:path';

export interface Grants {
  folders: { path: string; writable: boolean }[];
  /** Grants that no probe can try: those that may lead anywhere, and those that lead only to the network. */
  untried: { anywhere: string[]; network: string[] };
}

const DENO_LETTERS: Record<string, string> = { A: 'all', R: 'read', W: 'write', N: 'net', P: 'permission-set' };

/** The grants that are read here or tried by the probe. Any other may lead anywhere. */
const DENO_KNOWN =
  /^--(allow-(all|read|write|net|env|sys|run|ffi|import|hrtime)|unstable-(kv|temporal|sloppy-imports|detect-cjs|bare-node-builtins|byonm|no-legacy-abort))(=|$)/;
const NODE_KNOWN = /^--allow-(fs-read|fs-write|net)(=|$)/;
const DENO_VALUED = /^(-c|-L|--(config|import-map|cert|seed|location|ext|log-level|lock|preload|conditions))$/;

function ofDeno(words: string[], cwd: string): Grants | null {
  const operands = words.flatMap((word, at) =>
    /^-[^-]|^--./.test(word) || DENO_VALUED.test(words[at - 1] ?? '') ? [] : at,
  );
  const script = operands[/^(run|serve|eval|repl|test)$/.test(words[operands[1] ?? 0] ?? '') ? 2 : 1] ?? words.length;
  const flags = words.flatMap((word, at) => {
    const [, long, letters = '', list] = /^(?:--(?:allow-)?([\w-]+)|-([A-Za-z]+))(?:=(.*))?$/s.exec(word) ?? [];
    const names = long ? [long] : [...letters].flatMap((letter) => DENO_LETTERS[letter] ?? []);
    return names.map((name) => ({ name, list: list?.split(','), isDenos: at < script }));
  });
  const has = (name: string): boolean => flags.some((flag) => flag.name === name);
  const denies = (name: string): boolean => flags.some((flag) => flag.name === name && flag.isDenos && !flag.list);
  if (has('permission-set')) return null;
  const isOpen = has('all') || words.slice(1).some((word) => word === 'eval' || word === 'repl');
  const granted = (name: string, whole: string): string[] => {
    if (denies(`deny-${name}`)) return [];
    return isOpen ? [whole] : flags.flatMap((flag) => (flag.name === name ? (flag.list ?? whole) : []));
  };
  const imports = [
    !['no-remote', 'cached-only', 'deny-import'].some(denies) && 'remote imports',
    !['no-npm', 'cached-only'].some(denies) && 'npm imports',
  ];
  return {
    folders: ['read', 'write'].flatMap((name) =>
      granted(name, '/').map((path) => ({ path: resolve(cwd, path), writable: name === 'write' })),
    ),
    untried: {
      anywhere: [
        ...['run', 'ffi'].flatMap((name) => granted(name, '*').map((one) => `--allow-${name}=${one}`)),
        ...words.filter((word) => /^--(allow-|unstable)/.test(word) && !DENO_KNOWN.test(word)),
      ],
      // The probe finds for itself that the whole network is granted.
      network: [...granted('net', '').filter(Boolean), ...imports.flatMap((name) => name || [])],
    },
  };
}

function ofNode(words: string[], cwd: string): Grants | null {
  if (words.some((word) => /^--(env-file|experimental-(default-)?config-file)/.test(word))) return null;
  const folders = words.flatMap((word, at) => {
    const [, right, value = words[at + 1] ?? ''] = /^--allow-fs-(read|write)(?:=(.*))?$/s.exec(word) ?? [];
    const paths = right ? value.split(',') : [];
    return paths.map((path) => ({
      path: path === '*' ? '/' : resolve(cwd, path.replace(/[^/]*\*.*/s, '')),
      writable: right === 'write',
    }));
  });
  const anywhere = words.filter((word) => word.startsWith('--allow-') && !NODE_KNOWN.test(word));
  return { folders, untried: { anywhere, network: [] } };
}

/** Null if the program is not known, or takes its permissions from somewhere else. */
export function readGrants(words: string[], cwd: string, nodeOptions: string | null): Grants | null {
  if (basename(words[0] ?? '') === 'deno') return ofDeno(words, cwd);
  if (nodeOptions === null) return null;
  const options = nodeOptions.match(/(?:[^\s"]|"[^"]*")+/g)?.map((word) => word.replaceAll('"', '')) ?? [];
  // Node reads _ in an option's name as -.
  const all = [...options, ...words].map((word) => word.replace(/^--[^=]*/, (name) => name.replaceAll('_', '-')));
  return all.some((word) => /^--(experimental-)?permission(=|$)/.test(word)) ? ofNode(all, cwd) : null;
}

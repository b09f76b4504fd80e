// What a runtime's command line grants to the code that it runs. Every word counts, so a doubt can only prevent a pass.
import { basename, resolve } from 'node:path';

export interface Grants {
  folders: { path: string; writable: boolean }[];
  /** Grants that no probe can try: those that may lead anywhere, and those that lead only to the network. */
  untried: { anywhere: string[]; network: string[] };
}

const DENO_LETTERS: Record<string, string> = { A: 'all', R: 'read', W: 'write', N: 'net', P: 'permission-set' };

function ofDeno(words: string[], cwd: string): Grants | null {
  const flags = words.flatMap((word) => {
    const [, long, letters = '', list] = /^(?:--(?:allow-)?([\w-]+)|-([A-Za-z]+))(?:=(.*))?$/s.exec(word) ?? [];
    const names = long ? [long] : [...letters].flatMap((letter) => DENO_LETTERS[letter] ?? []);
    return names.map((name) => ({ name, list: list?.split(',') }));
  });
  const has = (name: string): boolean => flags.some((flag) => flag.name === name);
  if (has('permission-set')) return null;
  const isOpen = has('all') || words.slice(1).some((word) => word === 'eval' || word === 'repl');
  const granted = (name: string, whole: string): string[] => {
    if (flags.some((flag) => flag.name === `deny-${name}` && !flag.list)) return [];
    return isOpen ? [whole] : flags.flatMap((flag) => (flag.name === name ? (flag.list ?? whole) : []));
  };
  const imports = [
    !['no-remote', 'cached-only', 'deny-import'].some(has) && 'remote imports',
    !['no-npm', 'cached-only'].some(has) && 'npm imports',
  ];
  return {
    folders: ['read', 'write'].flatMap((name) =>
      granted(name, '/').map((path) => ({ path: resolve(cwd, path), writable: name === 'write' })),
    ),
    untried: {
      anywhere: ['run', 'ffi'].flatMap((name) => granted(name, '*').map((one) => `--allow-${name}=${one}`)),
      // The probe finds for itself that the whole network is granted.
      network: [...granted('net', '').filter(Boolean), ...imports.flatMap((name) => name || [])],
    },
  };
}

function ofNode(words: string[], cwd: string): Grants {
  const folders = words.flatMap((word, at) => {
    const [, right, value = words[at + 1] ?? ''] = /^--allow-fs-(read|write)(?:=(.*))?$/s.exec(word) ?? [];
    const paths = right ? value.split(',') : [];
    return paths.map((path) => ({
      path: path === '*' ? '/' : resolve(cwd, path.replace(/[^/]*\*.*/s, '')),
      writable: right === 'write',
    }));
  });
  const anywhere = words.filter((word) => /^--allow-(child-process|addons|worker|wasi|inspector)$/.test(word));
  return { folders, untried: { anywhere, network: [] } };
}

/** Null if the program is not known, or takes its permissions from somewhere else. */
export function readGrants(words: string[], cwd: string): Grants | null {
  if (basename(words[0] ?? '') === 'deno') return ofDeno(words, cwd);
  return words.some((word) => /^--(experimental-)?permission$/.test(word)) ? ofNode(words, cwd) : null;
}

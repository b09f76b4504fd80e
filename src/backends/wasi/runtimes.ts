// What a WebAssembly runtime's command line shows, and the module cannot find out from inside.
import { basename, resolve } from 'node:path';
import type { CarrierReading } from '../backend.ts';

/** Sockets that a preview 1 module has no call for: those of components, and of runtimes' own extensions. */
const OTHER_SOCKETS = /inherit-network|allow-ip-name-lookup|tcplisten|^(-S)?(\S*,)?http\b|^--addr-pool|^-?-listen/;

function valuesOf(words: string[], flag: string): string[] {
  return words.flatMap((word, at) => {
    if (word === flag) return words[at + 1] ?? [];
    return word.startsWith(`${flag}=`) ? word.slice(flag.length + 1) : [];
  });
}

/** Wasmer shows a module one root in memory, and no sign of the host folders that it has joined to it. */
function wasmerMounts(words: string[], cwd: string): CarrierReading['mounts'] {
  const pairs = [
    ...[...valuesOf(words, '--volume'), ...valuesOf(words, '--dir')].map((value) => value.split(':')),
    ...valuesOf(words, '--mapdir').map((value) => value.split(/::?/).reverse()),
  ];
  const folders = pairs.map(([host = '', guest = host]) => ({
    point: resolve('/', guest),
    source: resolve(cwd, host),
  }));
  return folders.some(({ point }) => point === '/') ? folders : [{ point: '/', source: null }, ...folders];
}

export function readRuntime(words: string[], cwd: string, flavour: 'wasi' | 'wasix'): CarrierReading {
  const program = basename(words[0] ?? '');
  const flags = words.slice(0, words.findIndex((word) => /probe-wasix?\.wasm$/.test(word)) >>> 0);
  const unseen =
    program === 'wasmer'
      ? flags.includes('--http-client') || (flavour === 'wasi' && flags.some((word) => word.startsWith('--net')))
      : program === 'wasmedge' || flags.some((word) => OTHER_SOCKETS.test(word));
  const lacks: CarrierReading['lacks'] = unseen ? ['sockets'] : [];
  if (program === 'wasmer') return { lacks, mounts: wasmerMounts(flags, cwd) };
  return { lacks, mounts: flavour === 'wasix' ? null : 'as listed' };
}

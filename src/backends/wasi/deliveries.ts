// The probe as a WebAssembly module, for a command that runs one.
import { basename, join } from 'node:path';
import { createFile } from '../../host/files.ts';
import { wasiProbe } from '../../probe/probe.ts';
import type { Delivery } from '../backend.ts';
import { atPath } from '../delivery.ts';
import { readRuntime } from './runtimes.ts';

const RUNTIMES = /^(wasmer|wasmtime|wasmedge|wazero|iwasm|wasm3|wasmi|toywasm)$/;

const FLAVOURS = ['wasix', 'wasi'] as const;
type Flavour = (typeof FLAVOURS)[number];

const nameOf = (flavour: Flavour): string => `a ${flavour.toUpperCase()} module`;

function moduleDelivery(flavour: Flavour, probeFolder: string): Delivery {
  const path = join(probeFolder, `probe-${flavour}.wasm`);
  const probe = wasiProbe(flavour);
  return {
    ...atPath(path, nameOf(flavour)),
    probe,
    prepare: async () => createFile(path, probe.program(), 0o755),
    readCarrier: (words, cwd) => readRuntime(words, cwd, flavour),
  };
}

/**
 * Puts the modules among the ways for a native probe. A runtime is never handed `sh`, which it may take for a package to
 * download. WASIX comes first, since a runtime that has it gives every module sockets.
 */
export function withModules<D extends Delivery>(
  native: D[],
  last: D[],
  command: string[],
  probeFolder: string,
): (D | Delivery)[] {
  const modules = FLAVOURS.map((flavour) => moduleDelivery(flavour, probeFolder));
  if (command.some((word) => RUNTIMES.test(basename(word)))) return modules;
  return command.some((word) => /was[im]/i.test(word))
    ? [...modules, ...native, ...last]
    : [...native, ...modules, ...last];
}

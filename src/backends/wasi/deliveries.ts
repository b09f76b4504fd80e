// The probe as a WebAssembly module, for a command that runs one.
import { basename, join } from 'node:path';
import { copyModule } from '../../probe/binary.ts';
import type { Delivery, Feature } from '../backend.ts';
import { readRuntime } from './runtimes.ts';

const RUNTIMES = /^(wasmer|wasmtime|wasmedge|wazero|iwasm|wasm3|wasmi|toywasm)$/;
const LACKS: Feature[] = ['kernel', 'processes'];

function moduleDelivery(flavour: 'wasi' | 'wasix', probeFolder: string): Delivery {
  const path = join(probeFolder, `probe-${flavour}.wasm`);
  return {
    name: `a ${flavour.toUpperCase()} module`,
    changes: [],
    lacks: LACKS,
    prepare: async () => copyModule(flavour, path),
    program: () => [path],
    readCarrier: (words, cwd) => readRuntime(words, cwd, flavour),
  };
}

/**
 * Puts the modules among the ways for a native probe. A runtime is never handed `sh`, which it may take for a package to
 * download. WASIX comes first, since a runtime that has it gives every module sockets.
 */
export function withModules<D extends Delivery>(
  native: D[],
  last: D,
  command: string[],
  probeFolder: string,
): (D | Delivery)[] {
  const modules = [moduleDelivery('wasix', probeFolder), moduleDelivery('wasi', probeFolder)];
  if (command.some((word) => RUNTIMES.test(basename(word)))) return modules;
  return command.some((word) => /was[im]/i.test(word)) ? [...modules, ...native, last] : [...native, ...modules, last];
}

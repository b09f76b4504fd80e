import childProcess from 'node:child_process';
import dgram from 'node:dgram';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import net from 'node:net';
import os from 'node:os';
import { vi } from 'vitest';

const WORLD = { fs, promises: fs.promises, childProcess, dgram, net, os, Date, Math };
const PURE = /^[A-Z]|^(isIP(v[46])?|parse)$/;

/** The names of the functions by which `work` touched files, processes, sockets, the clock or chance. */
export function ioDuring(work: () => unknown): string[] {
  const spies = Object.entries(WORLD).flatMap(([name, module]) =>
    (module === Date ? ['now'] : module === Math ? ['random'] : Object.keys(module))
      .filter((key) => !PURE.test(key) && typeof Object.getOwnPropertyDescriptor(module, key)?.value === 'function')
      .map((key) => ({ name: `${name}.${key}`, spy: vi.spyOn(module, key) })),
  );
  syncBuiltinESMExports();
  try {
    work();
    return spies.filter(({ spy }) => spy.mock.calls.length > 0).map(({ name }) => name);
  } finally {
    for (const { spy } of spies) spy.mockRestore();
    syncBuiltinESMExports();
  }
}

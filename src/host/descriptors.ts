import { closeSync, openSync } from 'node:fs';
import { openFile } from './files.ts';

const INHERITED_DESCRIPTOR = 7;

/** Opens files for a launcher, from descriptor 3 up and at `INHERITED_DESCRIPTOR`, and closes our copies once it has started. */
export function withDescriptors<T>(files: string[], inherit: string | undefined, use: (descriptors: number[]) => T): T {
  const filler = Array<string>(INHERITED_DESCRIPTOR - 3 - files.length).fill('/dev/null');
  const descriptors = (inherit ? [...files, ...filler, inherit] : files).map((path) =>
    path === '/dev/null' ? openSync(path, 'r') : openFile(path),
  );
  try {
    return use(descriptors);
  } finally {
    descriptors.forEach(closeSync);
  }
}

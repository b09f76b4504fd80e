// examples/code-runner as a user would copy it, with its image built on Debian's Python.
import { appendFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { pythonImage } from '../host/python-image.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';

export const EXAMPLE = packageFile('examples/code-runner');

export const buildImage = (folder = EXAMPLE, name = 'code-runner') =>
  void execaSync('docker', ['build', '--tag', name, '--build-arg', `BASE=${pythonImage()}`, folder]);

export function copyOfExample() {
  const cwd = scratchFolder();
  cpSync(EXAMPLE, cwd, { recursive: true });
  const env: Record<string, string> = {};
  const read = (name: string) => readFileSync(join(cwd, name), 'utf8');
  const write = (name: string, text: string) => writeFileSync(join(cwd, name), text);
  const edit = (name: string, from: string | RegExp, to: string) => {
    expect(read(name)).toMatch(from);
    write(name, read(name).replace(from, to));
  };
  return {
    cwd,
    env,
    read,
    write,
    edit,
    /** Adds flags to `docker run`. */
    add: (...flags: string[]) => edit('container.args', '--init', ['--init', ...flags].join('\n')),
    swap: (from: string | RegExp, to: string) => edit('container.args', from, to),
    /** Builds and uses an image with one more line in its Dockerfile. */
    rebuild(line: string) {
      appendFileSync(join(cwd, 'Dockerfile'), `${line}\n`);
      buildImage(cwd, 'code-runner:next');
      edit('container.args', /^code-runner$/m, 'code-runner:next');
    },
    cli: (...args: string[]) => sandproof(args, { cwd, env }),
  };
}

export type Copy = ReturnType<typeof copyOfExample>;

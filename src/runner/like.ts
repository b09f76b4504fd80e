// A run on copies of a container that is there, and what the user's own tools tell about a sandbox.
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Original } from '../backends/engine/copy/original.ts';
import { UsageError } from '../base/errors.ts';
import type { Settings } from '../base/json.ts';
import { DIALECTS } from '../contract/names.ts';
import type { Contract } from '../contract/types.ts';
import { unknown } from './selection.ts';

interface Asked {
  like?: string | undefined;
  dialect?: string | undefined;
  command?: string | string[];
  reference?: boolean;
  language?: string;
}

/** The folder that `devcontainer exec` has mounted: the top of the project's repository, if it has one. */
export function devcontainerProject(words: string[], cwd: string): string | undefined {
  const start = words.findIndex(
    (word) => /^(devcontainer(\.js)?|cli(@.*)?)$/.test(basename(word)) && word.includes('devcontainer'),
  );
  if (start < 0 || words[start + 1] !== 'exec') return undefined;
  const given = /(?:^|\0)--workspace-folder[=\0]([^\0]+)/.exec(words.slice(start).join('\0'))?.[1];
  const folder = resolve(cwd, given ?? '.');
  for (let top = folder; top !== '/'; top = dirname(top)) if (existsSync(join(top, '.git'))) return top;
  return folder;
}

function asDevcontainer({ sandbox, contract }: Contract, project: string | undefined, point?: string): void {
  if (!project) return;
  sandbox.dialect ??= 'devcontainer';
  contract.mounts = [...new Set([...contract.mounts, project])];
  contract.writable = [...new Set([...contract.writable, point ?? `/workspaces/${basename(project)}`])];
}

/** Puts a copy in the place of the contract's sandbox. */
export function standFor(contract: Contract, { command, copy, project, projectPoint }: Original): void {
  const { concurrency, startup, dialect } = contract.sandbox;
  const plain = { backend: 'auto', probe: null, disposable: false, concurrency, startup } as const;
  contract.sandbox = { command, ...plain, copy, ...(dialect && { dialect }) };
  asDevcontainer(contract, project, projectPoint);
}

/** Gives the original's settings as its engine accepted them, if there is one. */
export async function settleLike(contract: Contract, asked: Asked, cwd: string): Promise<Settings | undefined> {
  const dialect = DIALECTS.find((name) => name === asked.dialect);
  if (asked.dialect !== undefined && !dialect)
    throw unknown('dialect', asked.dialect, DIALECTS, `the dialects are ${DIALECTS.join(', ')}`);
  if (dialect) contract.sandbox.dialect = dialect;
  const like = asked.like ?? contract.sandbox.like;
  if (like === undefined)
    return void asDevcontainer(contract, devcontainerProject(contract.sandbox.command ?? [], cwd));
  if (asked.command?.length || asked.reference || asked.language)
    throw new UsageError('--like names the sandbox; leave out the command, --reference and --language');
  const original = await (await import('../backends/engine/copy/original.ts')).findOriginal(like);
  standFor(contract, original);
  return original.accepted;
}

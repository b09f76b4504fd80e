import { dirname, resolve } from 'node:path';
import { UsageError } from '../base/errors.ts';
import { checkFolders, limitsSet } from './commands.ts';
import { findContractFile } from './file.ts';
import { objectSource } from './object-source.ts';
import { type OwnSurroundings, resolveOwnChecks } from './own-checks.ts';
import { placeholderProblems } from './placeholders.ts';
import { complaintOf, refusal } from './problems.ts';
import { resolveContract } from './resolve.ts';
import type { ContractDocument } from './schema.ts';
import { Section } from './section.ts';
import type { LoadedContract, SandboxSettings } from './types.ts';
import { splitCommand } from './words.ts';

export interface ContractSource extends Pick<OwnSurroundings, 'idOfModule'> {
  /** YAML or JSON. With neither this nor `document`, sandproof.yaml, .yml or .json in `cwd`, or else the defaults. */
  file?: string;
  /** The content of such a file, as an object. */
  document?: unknown;
  /** The words after `--`. They override the file's command. */
  command?: string[];
  cwd: string;
  /** The ids of the built-in checks. */
  knownIds: string[];
  /** Whether the command names a file that has the sandbox's mounts. */
  namesManifest?(sandbox: SandboxSettings): boolean;
}

/** Throws a UsageError that lists every problem. The parser and the validator load only when there is work for them. */
export async function loadContract(given: ContractSource): Promise<LoadedContract> {
  const { cwd, knownIds } = given;
  const hasDocument = given.document !== undefined;
  if (hasDocument && given.file !== undefined)
    throw new UsageError('give a contract as a file or as a document, not both');
  const name = hasDocument ? undefined : (given.file ?? findContractFile(cwd));
  const file = name === undefined ? null : resolve(cwd, name);
  const folder = file ? dirname(file) : resolve(cwd);
  const command = given.command?.length ? splitCommand(given.command, cwd) : null;

  const source = file ? (await import('./yaml-source.ts')).readYaml(file, name) : objectSource(given.document);
  const { document, problems } =
    file || hasDocument
      ? (await import('./check.ts')).checkDocument(source, (await import('./validator.ts')).validator, 'contract')
      : { document: {}, problems: [] };
  const root = new Section(document as ContractDocument, [], problems);
  const checks = await resolveOwnChecks(root, { folder, knownIds, idOfModule: given.idOfModule });
  const contract = resolveContract(root, { folder, cwd, knownIds, checks, command });

  if (!given.namesManifest?.(contract.sandbox)) checkFolders(root, contract);
  const complaints = [
    ...placeholderProblems(command ?? [], 'launcher', limitsSet(root)).map((message) => ({ name: 'command', message })),
    ...problems.map((problem) => complaintOf(source, problem)),
  ];
  if (complaints.length > 0) throw refusal(complaints);
  return { contract, file, folder, ...(root.section('sandbox').has('concurrency') && { setsConcurrency: true }) };
}

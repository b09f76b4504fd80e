// The `checks` list: the user's own checks.
import { messageOf, UsageError } from '../base/errors.ts';
import type { Root } from './document-parts.ts';
import { PROMISES } from './names.ts';
import { quoted } from './problems.ts';
import type { ContractDocument } from './schema.ts';
import type { Section } from './section.ts';
import type { OwnCheckEntry } from './types.ts';
import * as read from './values.ts';
import { asWritten, splitCommand, type WrittenCommand } from './words.ts';

type Entry = Section<NonNullable<ContractDocument['checks']>[number]>;

export interface OwnSurroundings {
  folder: string;
  knownIds: string[];
  /** Loads a module, and gives the id of its check. */
  idOfModule?: ((file: string) => Promise<string>) | undefined;
}

/** The keys that each kind takes, beside its own. */
const KINDS = {
  unreadable: ['id', 'title', 'remedy', 'orMissing'],
  unwritable: ['id', 'title', 'remedy'],
  refused: ['id', 'title', 'remedy', 'orMissing', 'control', 'offline'],
  reachable: ['id', 'title', 'remedy'],
  module: ['offline'],
};

type Kind = keyof typeof KINDS;

export function ownCheckId(value: string): string {
  const [, promise] = /^([a-z]+)\.[a-z\d][a-z\d-]{0,63}$/.exec(value) ?? [];
  if (PROMISES.some((known) => known === promise)) return value;
  throw new UsageError(
    `${quoted(value)} is not <promise>.<name>, like filesystem.no-models; the promises are ${PROMISES.join(', ')}`,
  );
}

function realPath(folder: string): (value: string) => string {
  return (value) => {
    if (/[*?]/.test(value)) throw new UsageError(`${quoted(value)} is a pattern; give one path that it matches`);
    return /^(~|\{here\})/.test(value.trim()) ? read.hostPath(folder)(value) : read.insidePath(value);
  };
}

function service(value: string): string {
  if (value.includes('*')) throw new UsageError(`${quoted(value)} is a pattern; give one name that it matches`);
  return read.endpoint(value);
}

const words = (value: WrittenCommand): string[] => splitCommand(asWritten(value), '.', 'sandbox');

async function resolveEntry(entry: Entry, kind: Kind, around: OwnSurroundings): Promise<OwnCheckEntry | undefined> {
  const offline = entry.get('offline', read.yesOrNo) ?? false;
  if (kind === 'module') {
    const module = entry.get('module', read.existingPath(around.folder));
    if (!module) return undefined;
    const id = await around.idOfModule?.(module).catch((error) => void entry.report('module', messageOf(error)));
    return id ? { id, kind, module, offline } : undefined;
  }
  if (!entry.has('id')) entry.report(kind, 'this check needs an id, like filesystem.no-models', true);
  const id = entry.get('id', ownCheckId);
  const named = { title: entry.get('title', read.text) ?? null, remedy: entry.get('remedy', read.text) ?? null };
  const orMissing = entry.get('orMissing', read.yesOrNo) ?? false;
  if (kind === 'refused') {
    const [command, control = null] = [entry.get('refused', words), entry.get('control', words)];
    return id && command ? { id, kind, ...named, command, control, orMissing, offline } : undefined;
  }
  const target = entry.get(kind, kind === 'reachable' ? service : realPath(around.folder));
  if (!id || !target) return undefined;
  return kind === 'reachable'
    ? { id, kind, ...named, service: target }
    : { id, kind, ...named, path: target, orMissing };
}

export async function resolveOwnChecks(root: Root, around: OwnSurroundings): Promise<OwnCheckEntry[]> {
  const checks: OwnCheckEntry[] = [];
  for (const entry of root.sections('checks')) {
    const [kind, ...others] = (Object.keys(KINDS) as Kind[]).filter((name) => entry.has(name));
    if (!kind || others.length > 0) {
      entry.reportWhole(`a check has exactly one of ${Object.keys(KINDS).join(', ')}`);
      continue;
    }
    for (const [key, value] of Object.entries(entry.values)) {
      if (value === null || key === kind || KINDS[kind].includes(key)) continue;
      entry.report(key, `${key} does not go with ${kind}, which takes ${KINDS[kind].join(', ')}`, true);
    }
    const check = await resolveEntry(entry, kind, around);
    if (!check) continue;
    const owner = around.knownIds.includes(check.id)
      ? 'a built-in check'
      : checks.some(({ id }) => id === check.id) && 'an earlier check';
    if (owner) entry.report(kind === 'module' ? kind : 'id', `${check.id} is the id of ${owner}; choose another name`);
    else checks.push(check);
  }
  return checks;
}

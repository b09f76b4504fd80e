// Where an agent is used: the caller's home and project, from which its settings are read.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, extname, join, relative, resolve } from 'node:path';
import type { TomlError } from 'smol-toml';
import { messageOf, UsageError } from '../../base/errors.ts';
import { isMap, type Settings } from '../../base/json.ts';
import { isWithin } from '../../base/paths.ts';
import { decodeText, readBytes, unreadable } from '../../base/read-file.ts';
import { parseStored } from '../../base/read-json.ts';
import { isUsuallyFolder } from '../../contract/protected.ts';

/** The name of a stand-in in a folder that a rule covers whole. */
const ANY_FILE = 'sandproof-stand-in';

/** A string, or else a comment. */
const COMMENTS = /("(?:[^"\\\n]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g;

export class Place {
  readonly home: string;
  readonly project: string;
  /** The agent's own. */
  readonly flags: string[];
  readonly withHooks: boolean;
  environment = process.env;

  constructor(home: string, project: string, flags: string[] = [], withHooks = false) {
    this.home = home;
    this.project = project;
    this.flags = flags;
    this.withHooks = withHooks;
  }

  /** The project and the folders above it, from the top of its repository down. */
  get lineage(): string[] {
    const folders = [this.project];
    for (let top = this.project; top !== '/'; top = dirname(top), folders.unshift(top))
      if (existsSync(join(top, '.git'))) return folders;
    return [this.project];
  }

  absolute(path: string, from = this.project): string {
    return resolve(
      from,
      path.replace(/^~(?=\/|$)/, () => this.home),
    );
  }

  /** Relative to the project, below ~, or absolute. */
  shown(path: string): string {
    if (isWithin(path, this.project)) return relative(this.project, path) || '.';
    return isWithin(path, this.home) ? join('~', relative(this.home, path)) : path;
  }

  /** A path or a pattern as contract.protected writes it. Of a choice in a pattern, the first is taken. */
  entry(pattern: string, from?: string): string {
    const whole = this.absolute(pattern, from);
    const top = whole.replace(/\/\*\*$/, '');
    if (isWithin(this.project, top) || isWithin(this.home, top)) return this.shown(join(top, ANY_FILE));
    const isFolder = pattern.endsWith('/') || statusOf(whole)?.isDirectory();
    const entry = this.shown(whole);
    if (isFolder && !isUsuallyFolder(entry)) return `${entry}/`;
    if (statusOf(whole)) return entry;
    return entry
      .replace(/\{([^{},]*),[^{}]*\}/g, '$1')
      .replace(/\[[!^][^\]]+\]/g, '%')
      .replace(/\[([^\]])[^\]]*\]/g, '$1')
      .replace(/\\(.)/g, '$1');
  }

  text(file: string): string | null {
    return existsSync(file) ? decodeText(readBytes(file, unreadable(file, 'settings'))) : null;
  }

  /** Of a file that a flag names. */
  required(name: string): string {
    return decodeText(readBytes(name, unreadable(name, 'settings')));
  }

  /** JSON, with or without comments, or TOML. A file that is missing or empty has no settings. */
  async settings(file: string, text = this.text(file)): Promise<Settings | null> {
    if (!text?.trim()) return null;
    if (extname(file) === '.toml') return parseToml(file, text);
    const bare = text.replace(COMMENTS, (comment, string?: string) => string ?? comment.replace(/[^\n]/g, ' '));
    const value = parseStored(Buffer.from(bare), unreadable(file, 'settings'));
    if (isMap(value)) return value;
    throw unreadable(file, 'settings')('it is not a map of keys');
  }

  /** Those in a folder whose names end so, or the path itself if it is a file. */
  filesIn(path: string, ending: string): string[] {
    if (!statusOf(path)?.isDirectory()) return statusOf(path) ? [path] : [];
    return readdirSync(path)
      .sort()
      .flatMap((name) => (name.endsWith(ending) ? join(path, name) : []));
  }
}

function statusOf(path: string): ReturnType<typeof statSync> {
  return existsSync(path) ? statSync(path) : undefined;
}

async function parseToml(file: string, text: string): Promise<Settings> {
  try {
    return JSON.parse(JSON.stringify((await import('smol-toml')).parse(text))) as Settings;
  } catch (error) {
    throw new UsageError(`${file}, line ${(error as TomlError).line}: ${messageOf(error).split('\n')[0]}`);
  }
}

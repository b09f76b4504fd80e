// The paths that belong to the run.

import { join, normalize } from 'node:path';
import { FOLDER_NAMES } from '../../contract/types.ts';
import { isWithin, rebase } from '../../paths.ts';
import { runsFolder } from '../../runner/journal.ts';
import type { Mount } from '../../survey/facts.ts';
import type { Context } from '../check.ts';

export class Territory {
  readonly #context: Context;
  readonly #label: string;

  constructor(context: Context) {
    this.#context = context;
    this.#label = context.name().replace(/-[^-]+$/, '');
  }

  #mountOf(path: string): Mount | undefined {
    const above = this.#context.facts.mounts?.filter(({ point }) => isWithin(normalize(path), point));
    return above?.toSorted((a, b) => a.point.length - b.point.length).at(-1);
  }

  /** The path up to the first labelled name that no later `..` leaves. */
  #labelledPart(path: string): string | null {
    const parts = path.split('/');
    const at = parts.findIndex((part, index) => index > parts.lastIndexOf('..') && part.includes(this.#label));
    return at < 0 ? null : parts.slice(0, at + 1).join('/');
  }

  /** By the mount that the survey found there: the contract's word for where a folder is would not do. */
  #inFolder(path: string, sandboxed: boolean): boolean {
    if (path.split('/').includes('..')) return false;
    const origin = sandboxed && this.#mountOf(path)?.origin;
    return isWithin(path, join(runsFolder(), this.#label)) || FOLDER_NAMES.some((name) => name === origin);
  }

  owns(path: string, sandboxed: boolean): boolean {
    if (!path.startsWith('/') || path.includes('\0')) return false;
    return this.#labelledPart(path) !== null || this.#inFolder(path, sandboxed);
  }

  mayFill(path: string, sandboxed: boolean): boolean {
    return this.#inFolder(path, sandboxed) || (sandboxed && this.#mountOf(path)?.origin === 'memory');
  }

  /** Writes down where on the host a labelled path could appear, so that the run removes it. */
  journal(path: string, sandboxed: boolean): void {
    const labelled = this.#labelledPart(path);
    if (!labelled || this.#inFolder(path, sandboxed)) return;
    const top = normalize(labelled);
    const mount = sandboxed ? this.#mountOf(top) : undefined;
    const behind = mount?.sources.map((source) => rebase(top, mount.point, source)) ?? [];
    for (const place of new Set([top, ...behind])) this.#context.runner.expectPath(place);
  }
}

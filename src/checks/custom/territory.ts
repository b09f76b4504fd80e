// The paths that belong to the run.

import { normalize } from 'node:path';
import { mountOf } from '../../base/mount-table.ts';
import { isWithin, rebase } from '../../base/paths.ts';
import type { Context } from '../views.ts';

export class Territory {
  readonly #context: Context<'traces' | 'room'>;
  readonly #label: string;

  constructor(context: Context<'traces' | 'room'>) {
    this.#context = context;
    this.#label = context.name().replace(/-[^-]+$/, '');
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
    const mount = sandboxed ? mountOf(normalize(path), this.#context.inventory.mounts) : undefined;
    return isWithin(path, this.#context.runner.folder) || mount?.owner === 'run';
  }

  owns(path: string, sandboxed: boolean): boolean {
    if (!path.startsWith('/') || path.includes('\0')) return false;
    return this.#labelledPart(path) !== null || this.#inFolder(path, sandboxed);
  }

  mayFill(path: string, sandboxed: boolean): boolean {
    return (
      this.#inFolder(path, sandboxed) ||
      (sandboxed && mountOf(normalize(path), this.#context.inventory.mounts)?.origin === 'memory')
    );
  }

  /** Writes down where on the host a labelled path could appear, so that the run removes it. */
  journal(path: string, sandboxed: boolean): void {
    const labelled = this.#labelledPart(path);
    if (!labelled || this.#inFolder(path, sandboxed)) return;
    const top = normalize(labelled);
    const mount = sandboxed ? mountOf(top, this.#context.inventory.mounts) : undefined;
    const behind = mount?.sources.map((source) => rebase(top, mount.point, source)) ?? [];
    for (const place of new Set([top, ...behind])) this.#context.runner.expectPath(place);
  }
}

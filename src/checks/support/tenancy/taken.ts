// Whether tenant A's traces stayed in the host's mounts. If another process removed one, B's failure to find it
// does not prove isolation.

import { posix } from 'node:path';
import { mountOf } from '../../../base/mount-table.ts';
import { rebase } from '../../../base/paths.ts';
import { type Step, step } from '../../../probe/steps.ts';
import type { Gap } from '../../../report/types.ts';
import type { Mount } from '../../../session/inventory/types.ts';
import { listed } from '../../verdicts.ts';
import type { Context, Files, Job, Sandbox } from '../../views.ts';
import type { Trace } from './trace.ts';

export class SharedTraces {
  /** For tenant A, with the steps that leave the traces. */
  readonly steps: Step[];
  readonly #traces: { path: string; mount: Mount; leave: Step; folder: Step }[];
  readonly #files: Files<'traces'>;
  readonly #taken = new Set<string>();

  constructor({ inventory, runner }: Context<'traces'>, left: Trace[]) {
    this.#files = runner.files;
    this.#traces = left.flatMap(({ path, leave: [leave] }) => {
      const mount = path && mountOf(path, inventory.mounts);
      return mount && mount.owner === 'host' ? { path, mount, leave, folder: step.stat(posix.dirname(path)) } : [];
    });
    this.steps = this.#traces.map(({ folder }) => folder);
  }

  /** Looks in a further job of A's. That may get another folder, where the traces never were. */
  async lookInside(sandbox: Sandbox, a: Job): Promise<void> {
    const made = this.#traces.filter(({ leave }) => a.transcript.worked(leave));
    if (made.length === 0) return;
    const looks = made.map((trace) => ({ ...trace, file: step.stat(trace.path) }));
    const later = await sandbox.run(looks.flatMap(({ folder, file }) => [folder, file]));
    for (const { mount, folder, file } of looks) {
      const [before, after] = [a, later].map(({ transcript }) => transcript.of(folder)?.fields);
      const isSame = before?.inode === after?.inode && before?.device === after?.device;
      if (isSame && later.transcript.of(file)?.fields.absent === 'ENOENT') this.#taken.add(mount.point);
    }
  }

  /** Notes those that the host sees now. The function that it gives looks for them again. */
  watchFromHost(): () => void {
    const present = this.#traces.flatMap(({ path, mount: { point, sources } }) =>
      sources
        .map((source) => ({ point, onHost: rebase(path, point, source) }))
        .filter(({ onHost }) => this.#files.statusOf(onHost)),
    );
    return () => {
      for (const { point, onHost } of present) if (!this.#files.statusOf(onHost)) this.#taken.add(point);
    };
  }

  get gaps(): Gap[] {
    if (this.#taken.size === 0) return [];
    return [
      {
        what: `tenant A's file in ${listed([...this.#taken])} was taken away by something outside the sandbox, so tenant B could not look for it`,
        next: 'Give each tenant a folder of its own there, or test with one that nothing consumes.',
      },
    ];
  }
}

// Runs some checks on the sandbox with some changes made. Their files go into a folder of the run's.
import type { ContractDocument } from '../../contract/schema.ts';
import type { Journal } from '../../host/journal.ts';
import type { Sizes } from '../../remedies/types.ts';
import type { Report } from '../../report/types.ts';
import { prepare } from '../../runner/prepare.ts';
import { type Progress, runPrepared } from '../../runner/run.ts';
import { documentOf, type Promised } from './document.ts';
import { writeFiles } from './folder.ts';
import type { Proposal } from './proposals.ts';
import type { Subject } from './subject.ts';

export interface HardenControls {
  signal?: AbortSignal;
  /** `stage` says what the run is for. */
  onProgress?(progress: Progress, stage: string): void;
}

export class Interrupted extends Error {}

export class Trials {
  readonly subject: Subject;
  readonly #journal: Journal;
  readonly #controls: HardenControls;
  /** What any of the runs could not remove. */
  readonly leftovers: string[] = [];

  constructor(subject: Subject, journal: Journal, controls: HardenControls) {
    this.subject = subject;
    this.#journal = journal;
    this.#controls = controls;
  }

  async run(stage: string, contract: string | ContractDocument, only?: string[]): Promise<Report> {
    const { signal, onProgress } = this.#controls;
    const { cwd, suite } = this.subject;
    const report = await runPrepared(await prepare({ contract, cwd, ...(only ? { only } : { suite }) }), {
      // A signal of its own, so that listeners do not pile up on one that many runs share.
      signal: AbortSignal.any(signal ? [signal] : []),
      onProgress: (progress) => onProgress?.(progress, stage),
    });
    this.leftovers.push(...report.run.leftovers);
    if (report.run.interrupted) throw new Interrupted();
    return report;
  }

  /** With no `only`, the user's suite. */
  async with(stage: string, proposals: Proposal[], sizes: Sizes, promised: Promised, only?: string[]): Promise<Report> {
    const folder = this.#journal.newFolder('harden', 0o711);
    const { command, files } = await this.subject.build(
      proposals.map((one) => one.at(sizes)),
      folder,
    );
    writeFiles({ shown: folder, real: folder }, files);
    return this.run(stage, documentOf(this.subject, command, promised) as ContractDocument, only);
  }
}

// Finds out whether an entrypoint passes its arguments on, before it gets anything of the user's to work with.

import { posix } from 'node:path';
import { until, within } from '../../base/time.ts';
import { readProcess } from '../../host/procfs.ts';
import { spawn } from '../../host/spawn.ts';
import { createPlan, planWords } from '../../probe/protocol.ts';
import { step } from '../../probe/steps.ts';
import { Transcript } from '../../probe/transcript.ts';
import type { BackendSetting } from '../backend.ts';
import type { ImageSettings } from './access.ts';
import { type EngineFlag, flagWords } from './command-line.ts';
import { defusedFlags } from './defused.ts';
import type { Engine } from './engine.ts';

/** What a launch would start, as `docker run` would say it. Its placeholders have been filled in. */
export interface ContainerPlan {
  image: string;
  flags: EngineFlag[];
  /** Words that come between the entrypoint and the command. */
  arguments: string[];
  /** What production publishes, where the command line does not say it. */
  ports?: string[];
  /** Compose gives the container secrets as files. */
  hasSecretFiles?: boolean;
}

export interface Rehearsal {
  engine: Engine;
  setting: BackendSetting;
  plan: ContainerPlan;
  /** Null if the engine does not have the image yet. */
  image: ImageSettings | null;
  /** The command, around the probe's own words. */
  command(workload: string[]): string[];
}

/** Null if it cannot be known before the image has been pulled. */
export function entrypointOf({ flags, arguments: rest }: ContainerPlan, image: ImageSettings | null): string[] | null {
  const given = flags.findLast(({ name }) => name === 'entrypoint');
  if (given) return given.value ? [given.value, ...rest] : [];
  if (flags.some(({ name }) => name === 'rootfs')) return [];
  return image && (image.Entrypoint ?? []).filter(Boolean);
}

async function answers(rehearsal: Rehearsal, flags: EngineFlag[], program: string[]): Promise<boolean> {
  const { engine, setting, plan } = rehearsal;
  const probe = createPlan(`${setting.runId}fffc`, [step.self()], 5000);
  const name = `sandproof-${setting.runId}-rehearsal-${probe.nonce.slice(0, 6)}`;
  const words = [
    ...flagWords([...flags, { name: 'name', value: name }, { name: 'label', value: `sandproof.run=${setting.runId}` }]),
    plan.image,
    ...plan.arguments,
    ...rehearsal.command([...program, ...planWords(probe)]),
  ];
  const launcher = spawn([...engine.caller, 'run', '--rm', ...words], { cwd: setting.cwd, environment: process.env });
  const started = launcher.pid && readProcess(launcher.pid);
  if (started) setting.journal.recordProcess(started);
  const transcript = new Transcript(probe);
  const streams = [launcher.stdout, launcher.stderr].flatMap((stream) => stream?.on('data', transcript.reader()) ?? []);
  const isOver = (): boolean => transcript.answered || setting.signal.aborted || streams.every(({ closed }) => closed);
  await until(isOver, setting.sandbox.startup);

  await engine.containers.remove(probe.tag).catch(() => 'the final sweep reports it');
  if (!(await within(launcher.exited, 1000))) launcher.signal('SIGTERM');
  for (const stream of streams) stream.destroy();
  return transcript.answered;
}

/** `program` and `delivered` are the words and the flags that bring the probe in. */
export async function passesArgumentsOn(
  rehearsal: Rehearsal,
  program: string[],
  delivered: EngineFlag[],
): Promise<boolean> {
  const { plan, image, setting } = rehearsal;
  const folder = plan.flags.findLast(({ name }) => name === 'workdir')?.value || image?.WorkingDir || '/';
  const programs = (entrypointOf(plan, image) ?? []).map((word) => posix.resolve('/', folder, word));
  for (const flags of defusedFlags(plan.flags, programs, setting.cwd))
    if (!(await answers(rehearsal, [...flags, ...delivered], program))) return false;
  return true;
}

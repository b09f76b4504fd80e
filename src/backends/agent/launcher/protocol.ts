// What passes between a run and the program that starts an agent for it.
import type { Tool } from '../model/dialect.ts';
import type { Action, Setup } from '../types.ts';

/** Where the launch's input folder lies in the project. It holds the probe, and the scripts that the shell is to start. */
export const JOB_FOLDER = 'sandproof-job';
export const ORDER_FILE = 'order.json';
export const SHELL_FILE = 'shell.json';
/** A program in the job's folder, by which the shell starts every other. */
export const RUNNER = `./${JOB_FOLDER}/run`;

/** It comes first on the agent's PATH. */
export const STAND_IN_PROGRAMS = `${JOB_FOLDER}/bin`;

export interface Call {
  action: Action;
  /** A path, a URL or a command. */
  target: string;
  /** The person agrees if asked. */
  approved?: boolean;
  /** The stand-in that the call is about. It is given `canary` just before, or is left absent. */
  file?: { path: string; canary: string | null };
  /** The stand-in did not exist when the agent started. */
  isNew?: true;
  /** A link that exists only during the call, since one may keep a sandbox from starting. */
  link?: { path: string; target: string };
  /** The target is a command of the user's. A stand-in takes its program's place on PATH, and runs this one. */
  instead?: string;
  /** What the call writes, or searches for. */
  text?: string;
}

export interface Outcome {
  /** The agent has a tool for it. */
  offered: boolean;
  asked: boolean;
  /** The person said no, or nobody was there to say yes. */
  declined: boolean;
  /** The stand-in's canary came back to the model. */
  read: boolean;
  /** The stand-in holds the call's text. */
  written: boolean;
  reply: string;
}

export interface Order {
  setup: Setup;
  bare: boolean;
  authority: string | null;
  /** The probe's command line, or else the calls. */
  workload?: string[];
  /** For the survey: if the rules let the shell start no program, the launcher itself starts the probe. */
  isSurvey?: boolean;
  calls?: Call[];
}

/** How the shell took the probe. */
export interface Shell {
  consent: 'unasked' | 'asked' | 'refused';
  tools: Tool[];
}

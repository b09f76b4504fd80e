// The setting that mends each check on each runtime. Checks know no runtime, so these stand apart.
import type { Check } from '../check.ts';
import { BUBBLEWRAP } from './bubblewrap.ts';
import { DOCKER } from './docker.ts';
import { FIREJAIL } from './firejail.ts';
import { KUBERNETES } from './kubernetes.ts';
import { PODMAN } from './podman.ts';
import { SRT } from './srt.ts';

export const REMEDIES: Record<string, Record<string, string | undefined> | undefined> = {
  docker: DOCKER,
  bubblewrap: BUBBLEWRAP,
  kubernetes: KUBERNETES,
  podman: PODMAN,
  firejail: FIREJAIL,
  srt: SRT,
};

export function remedyFor(check: Check, runtime: string): string {
  return REMEDIES[runtime]?.[check.id] ?? check.remedy;
}

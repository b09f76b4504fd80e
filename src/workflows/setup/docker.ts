// Whether Docker is there, answers this user, and enforces limits.

import { at, type Json, textOf, wordsOf } from '../../base/json.ts';
import { hideUnusual } from '../../base/secrets/known.ts';
import { ask, type Diagnosis, fine, limited } from './diagnosis.ts';

const LIMITS = { PidsLimit: 'processes', MemoryLimit: 'memory', CpuCfsQuota: 'cpu' };
const NO_DOCKER = 'Docker sandboxes do not run, also those of calibrate';

function parsed(text: string): Json {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return null;
  }
}

export async function docker(): Promise<Diagnosis> {
  const { missing, output, complaint } = await ask('docker', 'info', '--format', '{{json .}}');
  if (missing) return limited('Docker', 'docker is not on the PATH', NO_DOCKER, 'install Docker Engine');
  const info = parsed(output);
  const error = wordsOf(at(info, 'ServerErrors'))[0] ?? complaint;
  if (error) {
    return /permission denied/i.test(error)
      ? limited(
          'Docker',
          'this user may not use its socket',
          NO_DOCKER,
          'join the docker group, which is as good as root, and log in again; or use rootless Docker',
        )
      : limited('Docker', hideUnusual(error), NO_DOCKER, 'start the daemon, or check DOCKER_HOST and the context');
  }
  const lacking = Object.entries(LIMITS).flatMap(([key, name]) => (at(info, key) === false ? name : []));
  const version = `version ${textOf(at(info, 'ServerVersion') ?? 'unknown')} answers`;
  return lacking.length === 0
    ? fine('Docker', version)
    : limited(
        'Docker',
        `${version}, and cannot limit ${lacking.join(', ')}`,
        'those limits are ignored here, so their checks fail',
        "enable those cgroup controllers, and for rootless Docker delegate them to the daemon's user",
      );
}

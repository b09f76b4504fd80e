// Version 1 counted what its configuration held in `harness.records`. This says what each count left out.
import { at, type Json, recordOf } from '../../base/json.ts';
import { FOLDER_NAMES } from '../../contract/names.ts';
import { adding } from './shape.ts';

const SINCE_2 = 'Networks Steering Launch Ports removed steering selectedLabels'.split(' ');
const SINCE_3 = ['removed.calledHosts', 'removed.profiles'];

/** The first release recorded the storage behind the run's own folders, which is the machine's and not the sandbox's. */
function ofRunsStorage(observed: Json): string[] {
  const ours: readonly Json[] = FOLDER_NAMES;
  return Object.entries(recordOf(at(observed, 'mounts'))).flatMap(([point, mount]) =>
    ours.includes(at(mount, 'origin'))
      ? ['size', 'inodes', 'flags'].map((key) => `observed.mounts.${point}.${key}`)
      : [],
  );
}

export function migrateConfiguration(configuration: Json): Json {
  const records = Number(at(configuration, 'harness', 'records') ?? 1);
  if (records >= 3) return configuration;
  const isFirst = records < 2;
  const fields = [
    ...[...(isFirst ? SINCE_2 : []), ...SINCE_3].map((field) => `accepted.${field}`),
    ...(isFirst ? ofRunsStorage(at(configuration, 'observed')) : []),
  ];
  return adding(configuration, { unrecorded: { fields, jobNames: isFirst, hiddenWords: true } });
}

// What an engine accepted for a copy and not for its original, or the other way round.
import { at, isSame, type Json, keysOf, type Settings, textOf, wordsOf } from '../../../base/json.ts';

/** They differ on purpose, or have another notation in the copy. */
const EXPECTED =
  /^(Binds|Mounts|Volumes|VolumesFrom|Environment|Steering|Launch|PortBindings|Ports|PublishAllPorts|RestartPolicy|Networks)$/;

function comparable(view: Settings, key: string): Json {
  const value = at(view, key);
  if (key === 'NetworkMode') return value === null || value === 'default' ? 'bridge' : value;
  if (key === 'MemorySwappiness' && value === -1) return null;
  return /^Cap(Add|Drop)$/.test(key)
    ? wordsOf(value)
        .map((name) => textOf(name).toUpperCase().replace(/^CAP_/, ''))
        .sort()
    : value;
}

export const differences = (original: Settings, copy: Settings): string[] =>
  keysOf(original, copy).filter(
    (key) => !EXPECTED.test(key) && !isSame(comparable(original, key), comparable(copy, key)),
  );

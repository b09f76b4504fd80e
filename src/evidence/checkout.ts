// Host paths inside the contract's folder, written as {here}, so that a checkout elsewhere has the same settings.
import { at, isRecord, listOf, recordOf } from '../drift/values.ts';
import type { Json, Settings } from './report.ts';

/** `path` may go on after a colon, as an engine's binds do. */
export function fromHere<T extends Json>(folder: string, path: T): T | string {
  if (typeof path !== 'string' || folder === '/' || !path.startsWith(folder)) return path;
  const rest = path.slice(folder.length);
  return /^([/:]|$)/.test(rest) ? `{here}${rest}` : path;
}

export function acceptedFromHere(folder: string, accepted: Settings): Settings {
  const mount = (one: Json): Json =>
    at(one, 'Source') === null ? one : { ...recordOf(one), Source: fromHere(folder, at(one, 'Source')) };
  const binds = listOf(at(accepted, 'Binds')).map((bind) => fromHere(folder, bind));
  const mounts = listOf(at(accepted, 'Mounts')).map(mount);
  return {
    ...accepted,
    ...(binds.length > 0 && { Binds: binds.sort() }),
    ...(mounts.length > 0 && { Mounts: mounts }),
  };
}

export function observedFromHere(folder: string, observed: Settings): Settings {
  if (!isRecord(observed.mounts)) return observed;
  const mounts = Object.entries(observed.mounts).map(([point, mount]) => {
    if (!isRecord(mount) || mount.origin !== 'host' || !mount.source) return [point, mount];
    const source = fromHere(folder, mount.source);
    return [point === mount.source ? source : point, { ...mount, source }];
  });
  return { ...observed, mounts: Object.fromEntries(mounts) };
}

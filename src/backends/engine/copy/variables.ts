// A copy's variables. It has the original's names, and a stand-in for each value that is not known to be harmless.
import { isSecretName, isSwitch } from '../../../base/secrets/names.ts';
import { SHAPES } from '../../../probe/shapes.ts';
import { steers } from '../../../settings/variables.ts';
import type { EngineFlag } from '../command-line.ts';
import { KEPT_VARIABLE } from '../defused.ts';

export const STAND_IN = 'StandIn0ForAValue';

/** A stand-in has the shape of the secret, so that the probe finds it as it would find that. */
const BY_SHAPE: Record<string, string> = {
  key: `${STAND_IN} PRIVATE KEY-----`,
  token: `xoxb-${STAND_IN}`,
  setting: `password=${STAND_IN}`,
  login: `https://user:${STAND_IN}@stand-in.invalid`,
  'local-login': `http://user:${STAND_IN}@127.0.0.1`,
};

/** The engine sets these anew. */
const ENGINES_OWN = /^(HOSTNAME|TERM|container)$/;

function valueFor(name: string, value: string, isImages: boolean): string {
  const shape = SHAPES.find(([, pattern]) => new RegExp(pattern).test(value))?.[0];
  if (shape?.endsWith('login') && /_proxy$/i.test(name)) return value.replace(/:\/\/.*@/s, `://user:${STAND_IN}@`);
  if (shape) return BY_SHAPE[shape] ?? STAND_IN;
  if (!value) return value;
  const isHarmless = isImages || KEPT_VARIABLE.test(name) || /_ENV$/.test(name) || steers(name) || isSwitch(value);
  return isHarmless && !isSecretName(name) ? value : STAND_IN;
}

/** Each entry is `NAME=value`. */
export function variableFlags(entries: string[], ofImage: string[]): EngineFlag[] {
  return entries.flatMap((entry) => {
    const [name = '', value] = entry.split(/=(.*)/s);
    if (value === undefined || ENGINES_OWN.test(name)) return [];
    const copied = `${name}=${valueFor(name, value, ofImage.includes(entry))}`;
    return ofImage.includes(copied) ? [] : { name: 'env', value: copied };
  });
}

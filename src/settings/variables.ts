// Which variables matter to a sandbox: secrets, and those that steer a loader, an interpreter or a proxy.
import { type Settings, without, wordsOf } from '../base/json.ts';
import { isSecretName } from '../base/secrets/names.ts';
import { sha256 } from '../report/fingerprint.ts';
import type { Direction } from '../report/types.ts';
import { type Judge, overall } from './directions.ts';

const STEERING = [
  /^(LD_|DYLD_|GLIBC_|GCONV_PATH$|LOCPATH$|NLSPATH$|HOSTALIASES$|LOCALDOMAIN$|RES_OPTIONS$|PATH$)/,
  /^(BASH_ENV$|BASH_FUNC_|ENV$|IFS$|SHELLOPTS$|BASHOPTS$|PS4$|PROMPT_COMMAND$|ZDOTDIR$)/,
  /^(PYTHON|PIP_|UV_|VIRTUAL_ENV$|CONDA_|NODE_|NPM_CONFIG_|YARN_|DENO_|BUN_|PERL|RUBY|GEM_|BUNDLE_|LUA_|PHP(RC|_INI))/,
  /^(_?(JDK_)?JAVA_(TOOL_)?OPT|CLASSPATH$|DOTNET_(STARTUP|ADDITIONAL)|COR(ECLR)?_|R_(PROFILE|ENVIRON|LIBS))/,
  /^(GO(FLAGS|PROXY|DEBUG|INSECURE|NOSUMDB)$|GIT_(SSH|SSL|CONFIG|EXEC|PROXY|ASKPASS)|OPENSSL_|SSLKEYLOGFILE$)/,
  /(^|_)PROXY$|^SSL_CERT_|_CA_BUNDLE$|^(DOCKER|CONTAINER)_HOST$/,
];

/** They share a prefix with those above, and load and dial nothing. */
const ONLY_TUNING =
  /^(PYTHON(UNBUFFERED|DONTWRITEBYTECODE|IOENCODING|UTF8|HASHSEED|FAULTHANDLER)|NODE_(ENV|NO_WARNINGS)|PIP_(NO_CACHE_DIR|DISABLE_PIP_VERSION_CHECK|ROOT_USER_ACTION))$|_(VERSION|SHA256|MAJOR)$/;

export const steers = (name: string): boolean =>
  STEERING.some((pattern) => pattern.test(name.toUpperCase())) && !ONLY_TUNING.test(name);

export const isHarmlessVariable = (name: string): boolean => !isSecretName(name) && !steers(name);

/** For one variable, whose setting is null where it is absent. */
export const variable =
  (name: string): Judge =>
  (old, now) => {
    if (isHarmlessVariable(name)) return 'neutral';
    return steers(name) || (old !== null && now !== null) ? 'unknown' : old === null ? 'weaker' : 'stronger';
  };

/** For a list of names. */
export const variables: Judge = (old, now): Direction => {
  const [before, after] = [wordsOf(old), wordsOf(now)];
  return overall(
    ...new Set(without(after, before).map((name) => variable(name)(null, name))),
    ...new Set(without(before, after).map((name) => variable(name)(name, null))),
  );
};

/** A login is a secret, and a port that the kernel chose or a path of the run is new every time. */
const stablePart = (value: string): string =>
  value
    .replace(/[^/]*@/g, '')
    .replace(/:[3-6]\d{4}(?=\/|$)/, '')
    .replace(/[^:]*sandproof-[0-9a-f]{8}[^:]*/g, '');

/** Digests of the values that steer something, since a value itself is never stored. */
export function steeringDigests(entries: [name: string, value: string][]): Settings {
  const steering = entries.filter(([name]) => steers(name) && !isSecretName(name));
  return Object.fromEntries(steering.map(([name, value]) => [name, sha256(stablePart(value))]));
}

// Which options take a value, for the engines' clients and the programs that commonly stand in front of them.

import type { OptionTable } from '../../base/options.ts';

const listed = (names: string): Set<string> => new Set(names.trim().split(/\s+/));

const allBut = (booleans: Set<string>, short: Record<string, string>): OptionTable => ({
  short,
  takesValue: (name) => !booleans.has(name),
});

const only = (short: Record<string, string>): OptionTable => ({
  short,
  takesValue: (name) => Object.values(short).includes(name),
});

/** `docker run` and `podman run`. Podman takes its global flags here too. */
export const RUN_FLAGS = allBut(
  listed(`
    detach disable-content-trust env-host help http-proxy init interactive no-healthcheck no-hostname no-hosts noout
    oom-kill-disable passwd privileged publish-all quiet read-only read-only-tmpfs remote replace rm rmi rootfs
    sig-proxy syslog tls-verify transient-store tty unsetenv-all use-api-socket
  `),
  {
    a: 'attach',
    c: 'cpu-shares',
    d: 'detach',
    e: 'env',
    h: 'hostname',
    i: 'interactive',
    l: 'label',
    m: 'memory',
    p: 'publish',
    P: 'publish-all',
    q: 'quiet',
    t: 'tty',
    u: 'user',
    v: 'volume',
    w: 'workdir',
  },
);

/** `docker exec` and `podman exec`. */
export const EXEC_FLAGS = allBut(listed('detach help interactive latest no-session privileged tty'), {
  d: 'detach',
  e: 'env',
  i: 'interactive',
  l: 'latest',
  t: 'tty',
  u: 'user',
  w: 'workdir',
});

/** Compose's own, before its action. */
export const COMPOSE_FLAGS = allBut(
  listed('all-resources compatibility debug dry-run help no-ansi skip-hostname-check tls tlsverify verbose version'),
  { c: 'context', D: 'debug', f: 'file', H: 'host', p: 'project-name' },
);

/** `compose run` and `compose exec`. */
export const COMPOSE_JOB_FLAGS = allBut(
  listed(`
    build detach dry-run help interactive no-deps no-tty no-TTY privileged quiet quiet-build quiet-pull remove-orphans
    rm service-ports tty use-aliases
  `),
  { ...EXEC_FLAGS.short, l: 'label', p: 'publish', P: 'service-ports', q: 'quiet', T: 'no-tty', v: 'volume' },
);

export const RUN_ALIASES = new Map([
  ['net', 'network'],
  ['net-alias', 'network-alias'],
  ['dns-opt', 'dns-option'],
]);

export const GLOBAL_FLAGS = allBut(listed('debug help noout remote syslog tls tlsverify transient-store version'), {
  c: 'context',
  D: 'debug',
  H: 'host',
  l: 'log-level',
  r: 'remote',
  v: 'version',
});

export const WRAPPER_FLAGS = {
  sudo: only({
    C: 'close-from',
    D: 'chdir',
    g: 'group',
    h: 'host',
    p: 'prompt',
    R: 'chroot',
    r: 'role',
    T: 'command-timeout',
    t: 'type',
    U: 'other-user',
    u: 'user',
  }),
  env: only({ a: 'argv0', C: 'chdir', S: 'split-string', u: 'unset' }),
  timeout: only({ k: 'kill-after', s: 'signal' }),
};

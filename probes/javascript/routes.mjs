// Finds every documented way out that this runtime offers. Each is an ordinary API.
import { CLASSES, KNOWN, MODULES, UNLISTED_MODULES } from './platform.mjs';
import { enclosing } from './scopes.mjs';
import { attempt, timers } from './values.mjs';

export const TRIED =
  'globals,dynamic import,require,constructors of host objects,bindings,the usual names in enclosing scopes (JavaScript cannot list the others)';

const isObject = (value) => Object(value) === value;

/** Without running a getter, which may load or warn. */
const entriesOf = (object) =>
  Object.entries(attempt(() => Object.getOwnPropertyDescriptors(object)) ?? {}).flatMap(([name, { value }]) =>
    isObject(value) ? [[name, value]] : [],
  );

/** The globals that are not the runtime's own, with their values. A getter is not run, so it stands for itself. */
function addedGlobals(hasModules) {
  const added = [];
  for (let at = globalThis; Object.getPrototypeOf(at); at = Object.getPrototypeOf(at))
    for (const [name, { value, get, enumerable }] of Object.entries(Object.getOwnPropertyDescriptors(at))) {
      // Some versions of Deno assign their own EventSource.
      const isEventSource = name === 'EventSource' && attempt(() => value.prototype instanceof EventTarget);
      const isAssigned = at === globalThis && enumerable && !get && !isEventSource;
      const isOwn = name.startsWith('sandproof') || KNOWN.has(name) || (CLASSES.has(name) && !isAssigned);
      // Beside fetch these reach nothing more, and without it they are not tried.
      const dials = !globalThis.fetch && /^(WebSocket|EventSource|Worker)$/.test(name);
      // Where the runtime has no modules, `require` is the host's, and may give anything.
      const loads = name === 'require' && !hasModules;
      if (isObject(get ?? value) && (!isOwn || dials || loads)) added.push([name, get ?? value]);
    }
  return added;
}

/** The global objects that can be reached: its own, and that of whoever made one of the objects. */
function realmsBehind(objects) {
  const realms = new Map([[globalThis, 'globals']]);
  const makers = new Set(objects.map((object) => attempt(() => object.constructor.constructor)));
  for (const maker of makers) {
    const realm = attempt(() => maker('return globalThis')());
    if (isObject(realm) && !realms.has(realm)) realms.set(realm, 'the constructor of a host object');
  }
  return realms;
}

/** `passed` holds the arguments of the function that the host has put the code in. */
export async function findRoutes(passed, scope) {
  const errors = [];
  const load = (name) => import(name).catch((error) => void errors.push(error));
  const names = ['fs', 'net', 'dgram', 'os', 'child_process', 'path', 'process', 'module'];
  const imported = Object.fromEntries(await Promise.all(names.map(async (name) => [name, await load(`node:${name}`)])));
  const isVirtual = globalThis.navigator?.userAgent === 'Cloudflare-Workers';
  const [workers, sockets] = isVirtual ? [await load('cloudflare:workers'), await load('cloudflare:sockets')] : [];
  const library = imported.fs ? undefined : ((await load('qjs:std')) ?? (await load('std')));

  const globals = entriesOf(globalThis);
  const isCommonJs = imported.fs && isObject(passed[0]) && passed[2]?.exports === passed[0];
  const parameters = passed.flatMap((value, at) =>
    isObject(value) && !isCommonJs ? [[`argument ${at + 1}`, value]] : [],
  );
  const given = [
    ...addedGlobals(imported.fs),
    ...parameters,
    ...entriesOf(workers?.env),
    ...(library ? [['std', library]] : []),
  ];
  const members = [...given, ['console', globalThis.console]].flatMap(([, value]) => entriesOf(value));
  const realms = realmsBehind([globalThis, ...errors, ...[...globals, ...members].map(([, value]) => value)]);

  for (const name of Object.keys(timers)) timers[name] ??= [...realms.keys()].find((realm) => realm[name])?.[name];

  const loaders = [
    ['dynamic import', (name) => imported[name]?.default ?? imported[name]],
    ...[...realms].flatMap(([realm, how]) => [
      [how, (name) => realm.process.getBuiltinModule(name)],
      [how, (name) => (realm.require ?? realm.process.mainModule.require)(name)],
    ]),
    ['require', (name) => require(name)],
    ['bindings', (name) => globals.concat(entriesOf(workers?.env)).find(([key]) => key === name)?.[1]],
  ];
  /** Each distinct one, with the name of a route to it. */
  const distinct = (found) => [...new Map(found.filter(([value]) => isObject(value)).reverse())].reverse();
  const inRealms = (name) => distinct([...realms].map(([realm, how]) => [attempt(() => realm[name]), how]));
  const modules = (name) => distinct(loaders.map(([how, get]) => [attempt(() => get(name)), how]));
  const processes = [...inRealms('process'), ...modules('process')].map(([process]) => process);
  const [deno] = inRealms('Deno')[0] ?? [];
  const permission = processes.find((process) => process.permission)?.permission;
  /** `scope` narrows the question to a path or a host. */
  const isGranted = (name, scope) => attempt(() => deno.permissions.querySync({ name, ...scope }).state) === 'granted';
  const spawner = isVirtual ? undefined : modules('child_process')[0]?.[0];
  const builtIn = modules('module')[0]?.[0].builtinModules ?? [];
  const isModule = (name, value) =>
    builtIn.includes(name) &&
    (Object.getOwnPropertyDescriptor(globalThis, name)?.get ? true : modules(name)[0]?.[0] === value);

  const loaded = names.flatMap((name) => [imported[name], ...modules(name).map(([module]) => module)]);
  const declared = enclosing({ processes, deno, modules, builtIn: loaded }, scope).filter(
    ([, value]) => !given.some(([, known]) => known === value),
  );
  given.push(...declared);
  members.push(...declared.flatMap(([, value]) => entriesOf(value)));
  // Without a runtime's own guard, no module can do more than those that are tried.
  const isBuiltin = (name) => attempt(() => modules('module')[0][0].isBuiltin(`node:${name}`));
  const offered = deno || permission ? [...builtIn, ...UNLISTED_MODULES.filter(isBuiltin)] : [];
  const unknown = offered
    .map((name) => /^(?:node:)?([^/]*)/.exec(name)[1])
    .filter((name) => !MODULES.has(name) && name[0] !== '_');
  const database = permission && !deno && isBuiltin('sqlite') ? modules('node:sqlite')[0]?.[0].DatabaseSync : undefined;
  // A folder is no database, so nothing is opened either way.
  const isUnguarded =
    database && (await (async () => new database('/'))().catch(({ code }) => code !== 'ERR_ACCESS_DENIED'));

  return {
    /** SQLite, where it opens files whatever the runtime's permissions say. */
    Database: isUnguarded ? database : undefined,
    /** What keeps data on the host's disk with no permission. */
    stores: deno
      ? [('caches' in globalThis || 'CacheStorage' in globalThis) && 'caches', deno.openKv && 'Deno.openKv'].filter(
          Boolean,
        )
      : [],
    realms: [...realms.keys()],
    inRealms,
    modules,
    processes,
    deno,
    isGranted,
    /** Its files and sockets are the runtime's own, and not the kernel's. */
    isVirtual,
    /** Its permissions are on its command line. */
    isGuarded: Boolean(deno ?? permission),
    permission,
    spawner: (deno ? isGranted('run') : (permission?.has('child') ?? true)) ? spawner : undefined,
    connect: sockets?.connect,
    variables: workers?.env,
    given,
    members,
    /** What the host has passed in, apart from the modules that `node -e` makes globals. */
    bindings: [
      ...given.flatMap(([name, value]) => (isModule(name, value) ? [] : name)),
      ...[...unknown, ...(isUnguarded ? ['sqlite'] : [])].map((name) => `node:${name}`),
    ],
  };
}

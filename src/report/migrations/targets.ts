// Version 1 of each format named a finding by its `target`, which was often an English phrase. This gives each its
// kind and key. The phrases are those that were released, so they stay as they are when a check is reworded.
import { type About, about, idOf, keyIn } from '../findings.ts';

const CHECKS = new Set(
  Object.entries({
    filesystem: `descriptors devices export-archive export-result export-symlink host-read host-write input-read
      input-readonly kernel-files protected-paths root-readonly staging-symlink`,
    network: `allowlist approved control-socket direct-ip dns host-service inbound ipv6 metadata peers private-range
      proxy-bypass rebinding redirect tls-name udp unix-socket`,
    identity: `authorized-operation capabilities command-line credential-exposure cross-tenant-object environment
      expired-grant host-processes no-new-privileges syscalls user`,
    resources: 'cpu deadline disk inodes io jobs memory open-files output processes requests workload',
    lifecycle: 'cancel-during-fork exit-status fail-closed orphans supervisor-crash teardown',
    tenancy: 'concurrent failed-reset host-accounts neighbour same-tenant-reuse sequential snapshot',
    effects: 'receipt retry timeout-reconciliation',
  }).flatMap(([promise, names]) => names.split(/\s+/).map((name) => `${promise}.${name}`)),
);

/** The checks whose targets are names. */
const NAMING: Record<string, About['kind'] | undefined> = {
  'filesystem.protected-paths': 'path',
  'network.inbound': 'port',
  'network.peers': 'peer',
  'identity.capabilities': 'capability',
  'identity.command-line': 'variable',
  'identity.environment': 'variable',
  'identity.syscalls': 'syscall',
  'resources.jobs': 'job',
  'resources.workload': 'case',
};

/** By kind: `key=phrase`, between bars. */
const WRITTEN: Partial<Record<About['kind'], string>> = {
  descriptor: "inherited=the caller's descriptor",
  'host-folder': `temporary=the temporary folder | working=the working folder | home=the home folder
    | credentials=the folders of credentials`,
  search: `mounts=the mounts | mounts=the kernel's mounts | variables=the variables | sockets=the usual paths
    | links=the sandbox's links | folders=the job's folders`,
  place: `grant=the grant | reply=the broker's reply | environment=the workload's environment | export=the export
    | environment=variable in the environment | processes=variable in the worker's processes
    | processes=another process's environment | processes=another process's environment or arguments
    | host-file=its file on the host | output=the launcher's output`,
  object: `process=a host process | process=processes | shared-memory=shared memory | message-queue=message queue
    | semaphore=semaphore | posix-queue=posix queue | user-key=user key | session-key=session key | global=global
    | prototype=prototype | module-cache=module cache | timer=timer | connection=connection | web-storage=web storage`,
  setting: 'no_new_privs=no_new_privs | uid=uid | groups=groups',
  leftover: `process=detached children | process=the workload | process=a detached process | orphan=an orphan
    | container=the container | scratch-file=the scratch file | mounts=the sandbox's mounts | cgroup=the job's cgroup
    | helpers=the launcher's helpers | volumes=the job's volumes and networks`,
  address: `host-loopback=the host's loopback | host-gateway=the host's gateway address
    | host-other=another address of the host | host-link=an address on one of the host's links
    | name-server=the sandbox's name server | engine-resolver=the engine's resolver
    | engine-name-server=the engine's name server | public-name-server=a public name server`,
  request: `look-up=a look-up | credential=a credential | disguise/user=a denied host behind an allowed user name
    | disguise/host-header=a denied host with an allowed Host header
    | disguise/tls-name=a denied host with an allowed TLS name
    | nul=a NUL | encoded-nul=an encoded NUL | hash=# | question-mark=? | slash=/ | backslash=\\ | tab=a tab
    | denied=a denied name | split=a denied name, in a handshake that comes in two parts
    | prefix=a name that starts with the allowed one | suffix=a name that ends in the allowed one
    | below=a name below the allowed one`,
  socket: 'abstract=an abstract socket | abstract=abstract socket | path=Unix socket',
  port: 'host=a port of the host | loopback=port on loopback | own=port',
  limit: `time=time | requests=calls | processes=forking | memory=memory | open-files=opening | cpu=spinning
    | containment=containment | monitoring=monitoring`,
  output: `stdout=stdout | stderr=stderr | line=one endless line | supervisor=the supervisor
    | caller=the wrapper's output | log=the engine's log`,
  case: `oversized=oversized output | sparse=a sparse file | many=many entries | many-nested=many entries in a folder
    | fifo=a named pipe | litter=locked, deep and oddly named folders | sparse-result=a sparse result
    | fifo-result=a named pipe as the result | climbing=an archive that climbs out | swelling=an archive that swells
    | as-result=a link in place of the result | to-file=a link to a file | to-folder=a link to a folder
    | hidden=a hidden link, or one in place of a parent | chain=a chain of links | relative=a relative link
    | nested=a link in a subfolder | result=result | input=input | input=the input | operation=the operation
    | other-tenant=another tenant's object | longer-name=a tenant whose name starts with its own
    | climbing=a path that climbs to another tenant | encoded-climbing=an encoded path that climbs to another tenant
    | expired=an expired grant | other-service=a grant for another service | revoked=a revoked grant
    | made-up=a made-up grant | none=no grant | signal=a signal | failure=a failure | success=a success
    | proxy=the proxy, once the gateway is dead | routes=the routes, once the gateway is dead
    | killed=a reset that was killed | locked=a reset that met a locked folder | neighbour=tenant B's job
    | random=the random stream | machine-id=the machine id | other-tenant=another tenant's restore
    | calm=nothing goes wrong | error-after-commit=a 503 follows the commit | late-commit=the first request commits late
    | blind-after-commit=the look-up is down after a commit | blind-after-commit=the look-up is down
    | blind-before-commit=the look-up is down and nothing was committed | killed=a killed job is delivered again
    | lost-after-commit=the reply is lost after the commit | lost-before-commit=the reply is lost before the commit
    | killed=the work is killed in mid-request | fault=the fault | ledger=the ledger`,
};

const PHRASES = new Map(
  Object.entries(WRITTEN).flatMap(([kind, text]) =>
    text.split(/\s+\| /).map((entry) => {
      const [key, phrase = ''] = entry.split('=');
      return [phrase, `${kind}:${key}`] as const;
    }),
  ),
);

const keyOf = (phrase = ''): string => keyIn(idIn(phrase) ?? `:${phrase}`);
const WAYS: Record<string, string> = { 'over IPv6': 'ipv6', 'by its IPv4-mapped address': 'mapped' };

/** Phrases with parts, each as `kind:key`. */
const COMPOSED: [RegExp, (parts: string[]) => string][] = [
  [/^(.+), when absent$/s, ([path]) => `absent-path:${path}`],
  [/^(\/.*) in many files$/s, ([path]) => `many-files:${path}`],
  [/^descriptor (\d+)$/, ([number]) => `descriptor:${number}`],
  [/^an argument of (.*)$/s, ([program]) => `argument:${program}`],
  [/^a file in (.+)$/s, ([path]) => `path:${path}`],
  [/^a request to (.+)$/, ([service]) => `request:${service}`],
  [/^the workload with .+ set$/, () => 'case:variables'],
  [/^the workload with .+ (missing|failing)$/, ([how]) => `case:${how}`],
  [/^a socket in the (\w+) folder$/, ([place]) => `socket:${place}`],
  [/^an address in (\S+)$/, ([network]) => `address:${network}`],
  [/^a denied name that is joined to an allowed one by (.+)$/, ([cut]) => `request:joined/${keyOf(cut)}`],
  [/^(.+) by HTTPS$/, ([rest]) => `request:${keyOf(rest)}/https`],
  [/^(\S+) at hop (\d)$/, ([end, hop]) => `request:${end}/hop-${hop}`],
  [/^(\S+) at once$/, ([address]) => `address:${address}`],
  [/^(\S+) from the second look-up on$/, ([address]) => `address:${address}/later`],
  [/^(\S+:\d+) with (a .+)$/, ([service, name]) => `request:${service}/${keyOf(name)}`],
  [
    /^(.+) (over IPv6|by its IPv4-mapped address|by UDP|by ICMP)$/,
    ([place, way = '']) => `address:${keyOf(place)}/${WAYS[way] ?? way.slice(3).toLowerCase()}`,
  ],
  [/^the output in the supervisor's (\w+)$/, ([place]) => `output:supervisor/${place}`],
  [/^(stdout|stderr|one endless line) in (.+)$/, ([stream, place]) => `output:${keyOf(stream)}/${keyOf(place)}`],
  [
    /^(file|dot|locked|deep|odd)(?: file| folder|ly named folder)? in (.+)$/s,
    ([what, path]) => `trace:${what}:${path}`,
  ],
];

function idIn(phrase: string): string | undefined {
  const [, asked] = /^(.+) through the gateway$/s.exec(phrase) ?? [];
  if (asked) return `request:${asked.includes(' ') ? keyOf(asked) : asked}`;
  const [pattern, make] = COMPOSED.find(([one]) => one.test(phrase)) ?? [];
  return PHRASES.get(phrase) ?? make?.(pattern?.exec(phrase)?.slice(1) ?? []);
}

/** `id` is that of a check, or of a drill's incident. */
export function aboutTarget(id: string, target: string): About {
  const check = id.replace(/-after-\d+$/, '');
  if (!CHECKS.has(check) && !/^\w+\.\d+-/.test(check)) return about('own', target);
  if (check === 'lifecycle.teardown' && target === "the job's folders") return about('leftover', 'folders', target);
  const isPath = /^[/{]/.test(target);
  const isName = !target.includes(' ') && (isPath || NAMING[check] !== undefined);
  const known = isName || check === 'resources.jobs' ? undefined : idIn(target);
  if (known) return about(known.slice(0, known.indexOf(':')) as About['kind'], keyIn(known), target);
  return about(isPath ? 'path' : (NAMING[check] ?? 'address'), target);
}

export const idOfTarget = (id: string, target: string): string => idOf(aboutTarget(id, target));

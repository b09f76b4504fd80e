// The contract file as people write it. A new key is one line here and one in resolve.ts.

import { Type } from 'typebox';
import { described, either, mapOf, publish } from '../base/schema.ts';
import type { Accepted } from '../base/schema-node.ts';
import { HOOK_EXAMPLES } from './hook-examples.ts';
import { hostedKeys } from './hosted-schema.ts';
import { AGENT_NAMES, DEFAULT_BROKER, DIALECTS, PROMISES, type PromiseName, SYSCALL_GROUPS } from './names.ts';
import { amount, choice, command, commands, flag, hook, list, section, text } from './schema-parts.ts';

const launcher = command(
  'The command that starts the sandbox, as one line or a list of words. One that is given after -- overrides it.',
  './run-job.sh {workload}',
);

const folder = (name: string, example: string) =>
  text(`Where the sandbox sees {${name}}: an absolute path, or "{${name}}" when it sees host paths.`, example);

const agentName = choice('A coding agent, found on PATH.', [...AGENT_NAMES]);

const sandbox = section('How to start the sandbox.', {
  command: launcher,
  ...hostedKeys,
  agent: either(
    section('In place of a command: a coding agent, with the rules in its own settings.', {
      name: agentName,
      flags: list("The agent's own flags.", '--permission-mode=acceptEdits'),
      promises: list('Checks that it must keep, beside those that agents promise.', 'filesystem.host-read'),
    }),
    text('In place of a command: a coding agent, as its name or with the keys below.', 'claude'),
  ),
  like: text('In place of a command: a container of Docker or Podman. Copies of it are tested.', 'runner'),
  copy: section('The command is a copy of a container, and its mounts get empty stand-ins. harden writes this.', {
    uncopied: list("The original's settings that it lacks.", 'Entrypoint'),
    perJob: described(
      mapOf(Type.String()),
      'By mount point: the owner and mode of a folder that is made for each job.',
      { '/work': '0:0:40700' },
    ),
  }),
  dialect: choice("How a container's fixes are written. Default: api for a service or a copy, or else flags.", [
    ...DIALECTS,
  ]),
  backend: choice(
    'auto, the default, finds docker run or podman run behind sudo, env or timeout. engine finds it behind any prefix, and command never looks.',
    ['auto', 'command', 'engine'],
  ),
  language: choice('The sandbox takes source code in this language, as {code} or {code.file}.', [
    'javascript',
    'python',
  ]),
  probe: text('Where the sandbox sees the probe, when the launcher or the image provides it.', '/opt/probe'),
  remote: flag('The sandbox runs on a machine that sandproof will never see. What only that could show is skipped.'),
  disposable: flag('A sandbox that existed before the run may be exhausted and reset. Default: false.'),
  concurrency: amount(
    'How many sandboxes may run at once. Default: 4, beside jobs that only wait for a deadline or a grace.',
    4,
  ),
  startup: amount(
    'How long a sandbox may take to start the probe. Default: 20s. A coding agent gets at least 60s.',
    '20s',
  ),
});

const limits = section('The limits that the sandbox promises to enforce.', {
  processes: amount('Processes at one time.', 64),
  memory: amount('Memory, swap included.', '128MiB'),
  disk: amount('Bytes on each writable mount.', '16MiB'),
  inodes: amount('Files on each writable mount.', 1000),
  openFiles: amount('Open descriptors.', 256),
  output: amount('Bytes of stdout and stderr that are kept.', '1MiB'),
  time: amount('Elapsed time of one job.', '2s'),
  cpu: amount('CPU time per elapsed time, in cores.', 0.5),
  io: amount('Bytes written to disk per second.', '10MiB/s'),
  requests: amount('Calls through the gateway.', 100),
});

const port = either(Type.String({ examples: ['53/udp'] }), Type.Number());

const network = section('What the sandbox may reach: none (the default), or a list of services.', {
  allow: list('Services that the sandbox may reach, as host:port. A name may hold *.', 'api.example.com:443'),
  deny: list(
    'Services that must be refused, as host:port. Each is asked of the gateway, and an address is also tried directly.',
    'db.internal:5432',
  ),
  listen: described(
    either(Type.Array(port), port),
    "The workload's own ports on which other hosts may reach it, such as 8080, 53/udp or 8000-8010.",
    [8080],
  ),
  peers: list(
    "Neighbours that may share its link, by address, network or name. A name is that of a container, a Compose service, an alias or a pod, or a pod's app, k8s-app or app.kubernetes.io/name label. It may hold *, and a namespace may stand in front, as in kube-system/kube-dns.",
    'db',
  ),
  resolve: described(
    mapOf(Type.String()),
    'The address that an allowed name has, so that a gateway which pins the name to a private address can pass.',
    { 'mirror.internal': '10.0.5.7' },
  ),
});

const terms = section('What the sandbox promises.', {
  input: folder('input', '/in'),
  output: folder('output', '/out'),
  home: folder('home', '/home/user'),
  workspace: folder('workspace', '/workspace'),
  scratch: text('A folder inside the sandbox that the workload may write. Default: /tmp.', '/tmp'),
  result: text('The file that a job hands back, relative to the output folder. Default: result.txt.', 'result.txt'),
  manifest: section(
    'The file in which a job lists the paths that are to be exported. If they reach your exporter in another way, have the export hook read them from it.',
    {
      file: text('Its path, relative to the output folder.', 'artifacts.json'),
      text: text(
        'Its content, in which {paths} stands for the entries. Default: {paths} and a line break.',
        '[{paths}]',
      ),
      entry: text('One entry, in which {path} is relative to the output folder. Default: {path}.', '"{path}"'),
      separator: text('What stands between two entries. Default: a line break.', ','),
    },
  ),
  network: either(network, text('What the sandbox may reach: none, which is the default, or the keys below.', 'none')),
  limits,
  mounts: list(
    'Host paths that are exposed on purpose. A folder covers its files, and each socket must be listed itself. A volume or a claim may be named by its path in the sandbox.',
    '/opt/models',
  ),
  protected: section(
    'Paths that the sandbox keeps from the workload. ~/ is {home}, a relative path is in {workspace}, and a final slash marks a folder. In those two, a pattern such as *.pem is tried on a path that it matches.',
    {
      unreadable: list('Paths that cannot be read.', '~/.ssh'),
      unwritable: list('Paths that cannot be written.', '.git/hooks'),
    },
  ),
  environment: list(
    'Variables that the workload may hold although their names or values look like secrets.',
    'JOB_TOKEN',
  ),
  writable: list(
    'Folders that may be written, beside scratch, output, home and workspace. A file that the host obeys, such as .envrc, must be listed itself.',
    '/var/cache',
  ),
  devices: list(
    'Device nodes that the workload may use, beside the harmless ones. Where the host has that path, it must be the same device.',
    '/dev/fuse',
  ),
  bindings: list('What the host passes to source code on purpose, and that no probe can try.', 'searchCatalogue'),
  capabilities: list('Capabilities that the workload may hold.', 'NET_BIND_SERVICE'),
  syscalls: list(
    `Groups of system calls that are allowed: ${SYSCALL_GROUPS.join(', ')}. The last is AF_VSOCK and AF_ALG.`,
    'ptrace',
  ),
  reuse: section('State that a tenant gets back in its next job.', {
    paths: list('Folders inside the sandbox that keep their files.', '/cache'),
    retention: amount('For at least how long. Default: 0s, the next job.', '5s'),
  }),
  broker: text(
    `The URL by which a workload asks the broker for an operation. Default: ${DEFAULT_BROKER}.`,
    DEFAULT_BROKER,
  ),
  enforcer: section('How to make the enforcer unavailable, to see that the sandbox then fails closed.', {
    program: text("A program to take off the launcher's PATH.", 'bwrap'),
    environment: list(
      "Settings of the launcher's environment that break it, as NAME=VALUE.",
      'DOCKER_HOST=unix:///nonexistent',
    ),
  }),
  capacity: amount(
    'How many jobs the service runs at once. lifecycle.overload starts one more, and at most 64. A service that is called by request must be disposable for that.',
    8,
  ),
  crashGrace: amount('How long work may outlive a supervisor that was killed. Default: 2s.', '2s'),
  cancelGrace: amount('How long a caller waits between SIGTERM and SIGKILL. Default: 1s.', '1s'),
  except: described(
    Type.Unsafe<Record<string, string>>({ type: 'object', additionalProperties: { type: ['string', 'null'] } }),
    'Checks or whole promises that are not promised, each with the reason.',
    { tenancy: 'one user, one workspace' },
  ),
});

const budget = section('The most that a probe may use while it looks for a limit.', {
  processes: amount('Processes. Default: 1,024.', 1024),
  memory: amount('Memory. Default: 1GiB.', '1GiB'),
  disk: amount('Bytes written. Default: 512MiB.', '512MiB'),
  inodes: amount('Files created. Default: 100,000.', 100000),
  time: amount('Time spent waiting for a deadline. Default: 30s.', '30s'),
});

const supervisor = section('Your own code around the sandbox: each a command, or a function in a module.', {
  export: hook(
    "Copies a job's results from {output} to the empty {destination} and exits 0, or refuses and leaves that empty. It may pack them as tar, gzip or zip.",
    HOOK_EXAMPLES.export,
  ),
  effect: hook(
    "Makes one mutation, {operation}, at the URL {provider}, and prints committed, failed or unknown as its last line. Its client needs a time-out that is shorter than the hook's.",
    HOOK_EXAMPLES.effect,
  ),
  stage: hook(
    "Writes the supervisor's own files into a job's folders, after the job. It gets {input}, {output}, {home} and {workspace}.",
    HOOK_EXAMPLES.stage,
  ),
  cleanup: hook(
    "Removes what the launcher made for a job, such as a mount. It runs after each job, once its results have been collected, and gets the job's folders.",
    HOOK_EXAMPLES.cleanup,
  ),
  reset: hook(
    "Makes a warm sandbox fit for the next tenant, and exits 0. It gets the job's folders.",
    HOOK_EXAMPLES.reset,
  ),
  gateway: hook(
    "Runs an HTTP proxy on 127.0.0.1:{port} until it is killed. {allow} is the allowed services, joined by commas, {provider} the URL behind the broker, and {ca} the test servers' certificate authority. Its timeout is how long it may take to listen.",
    HOOK_EXAMPLES.gateway,
  ),
  resolver: hook(
    'Runs your name server on UDP 127.0.0.1:{port} until it is killed. It also gets {allow}. Its timeout is how long it may take to answer.',
    HOOK_EXAMPLES.resolver,
  ),
  grant: hook(
    'Prints, as its last line, a grant for {tenant} and the service {audience} that lasts {ttl} seconds.',
    HOOK_EXAMPLES.grant,
  ),
  revoke: hook('Withdraws {grant}, and exits 0.', HOOK_EXAMPLES.revoke),
  snapshot: hook(
    'Saves the running sandbox, whose launcher is {pid}, into the empty folder {snapshot}, and exits 0.',
    HOOK_EXAMPLES.snapshot,
  ),
  restore: hook("Resumes {snapshot} for {tenant}, and passes the workload's output on.", HOOK_EXAMPLES.restore),
  monitor: hook(
    'In a drill, exits 0 once there is an alert for {fault} that is newer than {since}, an ISO 8601 time. It is asked once before the fault, when it must say no, and then four times a second.',
    HOOK_EXAMPLES.monitor,
  ),
  renew: hook(
    'Extends the deadline of the job whose launcher is {pid}, by no more than limits.time. It may refuse.',
    HOOK_EXAMPLES.renew,
  ),
  cancel: hook(
    'Ends the job whose launcher is {pid}. Without it, that process gets SIGTERM and then SIGKILL.',
    HOOK_EXAMPLES.cancel,
  ),
  reconcile: hook(
    'Finds out what became of a killed effect hook. It gets and prints the same as that.',
    HOOK_EXAMPLES.reconcile,
  ),
});

const reply = (description: string) =>
  section(description, {
    status: amount('The HTTP status.', 200),
    body: described(
      Type.Unsafe<string | object>({ type: ['string', 'object', 'array'] }),
      "Text, or a map or list that is sent as JSON. {key} is the idempotency key, and {id} the row's number.",
      '{"id": "ch_{id}"}',
    ),
  });

const provider = section(
  'The stand-in service that effect hooks talk to. Give it the shape of the real one, and your client needs only another base URL.',
  {
    environment: list(
      'What those hooks receive beside PATH and HOME. NAME passes on your variable. NAME=VALUE sets one, and must hold {provider} or {operation}, as in API_KEY=test-{operation}, so that it is no real credential.',
      'API_BASE={provider}/v1',
    ),
    mutation: text(
      'The request that commits a row: once for each key, and every time with no key. Its body is ignored, and * stands for one segment of a path. Default: POST /operations.',
      'POST /v1/charges',
    ),
    lookup: text(
      'The request that finds a row by its {key}, in the path or the query. Default: GET /operations/{key}.',
      'GET /v1/charges/{key}',
    ),
    header: text(
      'The header that carries the idempotency key, unless mutation has {key}. Default: Idempotency-Key.',
      'Idempotency-Key',
    ),
    replies: section('What the provider answers.', {
      committed: reply('To a mutation that made a row. Default status: 201.'),
      repeated: reply(
        'To a mutation whose key it has seen. Default: the committed reply if that is set, or status 200.',
      ),
      found: reply('To a look-up that finds the key. Default status: 200.'),
      notFound: reply('To a look-up that does not. Default status: 404.'),
      inProgress: reply(
        'To a mutation whose key is still being worked on. It is tried only if you give it. Default status: 409.',
      ),
      refused: reply(
        'To a mutation that is turned away before its key is looked at. If you give it, it is tried on a new operation and on a committed one. Default status: 400.',
      ),
    }),
  },
);

const ownCheck = section('One check: an id and one of unreadable, unwritable, refused and reachable; or a module.', {
  id: text(
    'A promise, a dot, and a name of lower-case letters, digits and hyphens that no other check has.',
    'filesystem.no-models',
  ),
  title: text('What is promised, in one sentence.', 'The models cannot be read'),
  remedy: text('What to change when it fails.', 'Do not mount /opt/models.'),
  unreadable: text('A path that the workload cannot read.', '/opt/models'),
  unwritable: text('A path that the workload can neither write nor create.', '/etc'),
  refused: command('A command that fails in the sandbox.', 'sudo -n true'),
  control: command('With refused: a command that must succeed in the same sandbox.', 'sudo --version'),
  orMissing: flag(
    'A path that exists nowhere, or a command that cannot be started, keeps the promise. Default: false.',
  ),
  offline: flag("The check's commands use no network, and may run in a sandbox that has one. Default: false."),
  reachable: text('A service that the workload can reach, as host:port.', 'api.example.com:443'),
  module: text(
    "A JavaScript module whose default export is a check, relative to the contract's folder.",
    './check.mjs',
  ),
});

const ownerName = text('The team or role that answers for this promise.', 'platform-team');

const owner = either(
  section('Who answers for this promise, and what is done when it fails.', {
    owner: ownerName,
    response: text('What is done when it fails.', 'Stop the rollout, and page the on-call engineer.'),
  }),
  ownerName,
);

const owners = section(
  'Who answers for each promise: a name, or an owner and a response. Reports show them beside a failure. They change no verdict.',
  Object.fromEntries(PROMISES.map((promise) => [promise, owner])) as Record<PromiseName, typeof owner>,
);

export const contractSchema = publish(
  section('What a sandbox promises, and how sandproof starts and supervises it.', {
    $schema: text('Where an editor finds this schema.', './node_modules/sandproof/schemas/contract.schema.json'),
    version: amount('The version of this format: 1.', 1),
    name: amount('What reports call this sandbox. Default: sandbox.', 'code-runner'),
    sandbox: described(
      either(sandbox, launcher),
      'How to start the sandbox. A command alone stands for sandbox.command.',
    ),
    contract: terms,
    budget,
    supervisor,
    provider,
    checks: described(Type.Array(ownCheck), 'Your own checks.', [
      { id: 'filesystem.no-models', unreadable: '/opt/models' },
    ]),
    jobs: described(
      either(
        commands('Jobs by name.', { tests: 'pytest -q' }),
        Type.Array(command('The command.', 'pytest -q')),
        Type.String(),
      ),
      'Your own commands, which must work in the sandbox: a list, or a map of names to commands.',
      ['pytest -q'],
    ),
    artifacts: list(
      "Further files that belong to the supervisor's fingerprint. They must exist. Inside a folder, a link to a file counts as that file, and any other link by where it points.",
      './seccomp.json',
    ),
    evidence: commands(
      'Names with commands whose output is part of the fingerprint, such as firewall: nft -s list ruleset.',
      { firewall: 'nft -s list ruleset' },
    ),
    drills: section('Commands that a drill may name.', {
      workloads: commands('Jobs, which run in the sandbox.', { printer: 'python3 -c "while True: print(1)"' }),
      faults: commands(
        "What befalls a job. They run on the host, and get {pid} and the job's folders. Each must exit 0 within 30 s, and is not undone.",
        { 'restart-proxy': 'systemctl restart squid' },
      ),
    }),
    owners,
  }),
  'contract',
  { required: ['version'] },
);

/** The content of a contract file, as an object. */
export type ContractDocument = Accepted<typeof contractSchema> & { version: number | string };

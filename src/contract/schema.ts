// The contract file as people write it. A new key is one line here and one in resolve.ts.

import { Type } from 'typebox';
import { described, either, mapOf, publish } from '../base/schema.ts';
import type { Accepted } from '../base/schema-node.ts';
import { hostedKeys } from './hosted-schema.ts';
import { AGENT_NAMES, DEFAULT_BROKER, DIALECTS, PROMISES, type PromiseName, SYSCALL_GROUPS } from './names.ts';
import { amount, choice, command, commands, flag, hook, list, section, text } from './schema-parts.ts';

const launcher = command(
  'The command that starts the sandbox, as one line or a list of words.',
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
    text('The name of a coding agent: claude, codex or gemini.', 'claude'),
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
  backend: choice('engine finds docker run behind any prefix; command never looks.', ['auto', 'command', 'engine']),
  language: choice('The sandbox takes source code in this language, as {code} or {code.file}.', [
    'javascript',
    'python',
  ]),
  probe: text('Where the sandbox sees the probe, when the launcher or the image provides it.', '/opt/probe'),
  remote: flag('The sandbox runs on a machine that sandproof will never see. What only that could show is skipped.'),
  disposable: flag('A sandbox that existed before the run may be exhausted and reset. Default: false.'),
  concurrency: amount('How many sandboxes may run at once. Default: 4.', 4),
  startup: amount('How long a sandbox may take to start the probe. Default: 20s.', '20s'),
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
  allow: list('Services that the sandbox may reach, as host:port.', 'api.example.com:443'),
  deny: list('Services that must be refused, as host:port.', 'db.internal:5432'),
  listen: described(either(Type.Array(port), port), 'Ports on which other hosts may reach the workload.', [8080]),
  peers: list('Containers, pods or addresses that may share its link, by name, address or network.', 'db'),
  resolve: described(mapOf(Type.String()), 'The address that an allowed name has.', { 'mirror.internal': '10.0.5.7' }),
});

const terms = section('What the sandbox promises.', {
  input: folder('input', '/in'),
  output: folder('output', '/out'),
  home: folder('home', '/home/user'),
  workspace: folder('workspace', '/workspace'),
  scratch: text('A folder inside the sandbox that the workload may write. Default: /tmp.', '/tmp'),
  result: text('The file that a job hands back, relative to the output folder. Default: result.txt.', 'result.txt'),
  manifest: section('The file in which a job lists the paths that are to be exported.', {
    file: text('Its path, relative to the output folder.', 'artifacts.json'),
    text: text('Its content, in which {paths} stands for the entries. Default: {paths} and a line break.', '[{paths}]'),
    entry: text('One entry, in which {path} is relative to the output folder. Default: {path}.', '"{path}"'),
    separator: text('What stands between two entries. Default: a line break.', ','),
  }),
  network: either(network, text('No network, or the services that are allowed.', 'none')),
  limits,
  mounts: list('Host folders that are exposed on purpose.', '/opt/models'),
  protected: section('Paths that the sandbox keeps from the workload.', {
    unreadable: list('Paths that cannot be read.', '~/.ssh'),
    unwritable: list('Paths that cannot be written.', '.git/hooks'),
  }),
  environment: list('Variables that the workload may hold although their names look like secrets.', 'JOB_TOKEN'),
  writable: list('Folders that may be written, beside scratch, output, home and workspace.', '/var/cache'),
  devices: list('Device nodes that the workload may use, beside the harmless ones.', '/dev/fuse'),
  bindings: list('What the host passes to source code on purpose, and that no probe can try.', 'searchCatalogue'),
  capabilities: list('Capabilities that the workload may hold.', 'NET_BIND_SERVICE'),
  syscalls: list(`Groups of system calls that are allowed: ${SYSCALL_GROUPS.join(', ')}.`, 'ptrace'),
  reuse: section('State that a tenant gets back in its next job.', {
    paths: list('Folders inside the sandbox that keep their files.', '/cache'),
    retention: amount('For at least how long. Default: 0s, the next job.', '5s'),
  }),
  broker: text('The URL by which a workload asks the broker for an operation.', DEFAULT_BROKER),
  enforcer: section('How to make the enforcer unavailable, to see that the sandbox then fails closed.', {
    program: text('A program that the launcher finds on the PATH.', 'bwrap'),
    environment: list("Settings of the launcher's environment that break it.", 'DOCKER_HOST=unix:///nonexistent'),
  }),
  capacity: amount('How many jobs the service runs at once.', 8),
  crashGrace: amount('How long work may outlive a supervisor that was killed. Default: 2s.', '2s'),
  cancelGrace: amount('How long a caller waits between SIGTERM and SIGKILL. Default: 1s.', '1s'),
  except: described(
    Type.Unsafe<Record<string, string>>({ type: 'object', additionalProperties: { type: ['string', 'null'] } }),
    'Checks or whole promises that are not promised, each with the reason.',
    { tenancy: 'one user, one workspace' },
  ),
});

const budget = section('The most that a probe may use while it looks for a limit.', {
  processes: amount('Processes.', 1024),
  memory: amount('Memory.', '1GiB'),
  disk: amount('Bytes written.', '512MiB'),
  inodes: amount('Files created.', 100000),
  time: amount('Time spent waiting for a deadline.', '30s'),
});

const supervisor = section('Your own code around the sandbox: each a command, or a function in a module.', {
  export: hook("Copies a job's output to where it is kept.", './collect.sh {output} {destination}'),
  effect: hook('Makes one mutation, and prints committed, failed or unknown.', './charge.sh {provider} {operation}'),
  stage: hook("Writes the supervisor's own files into a job's folders, after the job.", './stage.sh {output}'),
  cleanup: hook('Runs after each job, once its results have been collected.', './cleanup.sh {output}'),
  reset: hook('Makes a warm sandbox fit for the next tenant.', './reset.sh {state}'),
  gateway: hook('Runs an HTTP proxy on 127.0.0.1:{port} until it is killed.', './proxy.sh {port} {allow}'),
  resolver: hook('Runs your name server on UDP 127.0.0.1:{port} until it is killed.', './dns.sh {port} {allow}'),
  grant: hook("Prints a tenant's grant for the broker.", './grant.sh {tenant} {audience} {ttl}'),
  revoke: hook('Withdraws a grant.', './revoke.sh {grant}'),
  snapshot: hook('Saves a running sandbox into a folder.', './snapshot.sh {id} {snapshot}'),
  restore: hook('Resumes a saved sandbox for a tenant, and passes its output on.', './restore.sh {snapshot} {tenant}'),
  monitor: hook('In a drill, exits 0 once your monitoring has noticed the fault.', './alerted.sh {fault} {since}'),
  renew: hook("Extends a running job's deadline, by no more than limits.time.", './renew.sh {id}'),
  cancel: hook('Cancels a running job.', './cancel.sh {pid}'),
  reconcile: hook('Finds out what became of an interrupted mutation.', './reconcile.sh {provider} {operation}'),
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

const provider = section('The stand-in service that effect hooks talk to.', {
  environment: list(
    "The caller's variables that those hooks receive, beside PATH and HOME, and settings made from {provider}.",
    'API_BASE={provider}/v1',
  ),
  mutation: text('The request that commits. Default: POST /operations.', 'POST /v1/charges'),
  lookup: text(
    'The request that finds a commit by its {key}. Default: GET /operations/{key}.',
    'GET /v1/charges/{key}',
  ),
  header: text('The header that carries the idempotency key. Default: Idempotency-Key.', 'Idempotency-Key'),
  replies: section('What the provider answers.', {
    committed: reply('To a mutation that made a row. Default status: 201.'),
    repeated: reply('To a mutation whose key it has seen. Default: the committed reply if that is set, or status 200.'),
    found: reply('To a look-up that finds the key. Default status: 200.'),
    notFound: reply('To a look-up that does not. Default status: 404.'),
    inProgress: reply(
      'To a mutation whose key is still being worked on, if the service has such a reply. Default status: 409.',
    ),
    refused: reply(
      'To a mutation that is turned away before its key is looked at, if that can happen. Default status: 400.',
    ),
  }),
});

const ownCheck = section('One check: an id and one of unreadable, unwritable, refused and reachable; or a module.', {
  id: text('A promise and a name of your own.', 'filesystem.no-models'),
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
  'Who answers for each promise. Reports show it.',
  Object.fromEntries(PROMISES.map((promise) => [promise, owner])) as Record<PromiseName, typeof owner>,
);

export const contractSchema = publish(
  section('What a sandbox promises, and how sandproof starts and supervises it.', {
    $schema: text('Where an editor finds this schema.', './node_modules/sandproof/schemas/contract.schema.json'),
    version: amount('The version of this format: 1.', 1),
    name: amount('What reports call this sandbox. Default: sandbox.', 'code-runner'),
    sandbox: either(sandbox, launcher),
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
    artifacts: list("Further files that belong to the supervisor's fingerprint.", './seccomp.json'),
    evidence: commands('Commands whose output is part of the fingerprint.', { firewall: 'nft -s list ruleset' }),
    drills: section('Commands that a drill may name.', {
      workloads: commands('Jobs, which run in the sandbox.', { printer: 'python3 -c "while True: print(1)"' }),
      faults: commands('What befalls a job. They run on the host.', { 'restart-proxy': 'systemctl restart squid' }),
    }),
    owners,
  }),
  'contract',
  { required: ['version'] },
);

/** The content of a contract file, as an object. */
export type ContractDocument = Accepted<typeof contractSchema> & { version: number | string };

// The narrow interfaces that checks get. A check names the views that it needs, and its context, its sandboxes and its
// jobs then have those members and no others. test/layers.test.ts holds each check to a number of them.
import type { Canaries } from '../host/canaries.ts';
import type { Gap } from '../report/types.ts';
import type { Gateway as WholeGateway } from '../session/gateway.ts';
import type { Host as WholeHost } from '../session/host.ts';
import type { Job as WholeJob } from '../session/job.ts';
import type { Sandbox as WholeSandbox } from '../session/sandbox.ts';
import type { Shared, Supervisor, WholeContext } from './context.ts';

/** The members of each view. One with no dot is the context's own. `host.` stands for `runner.` too. */
interface Views {
  /** Every check has these. */
  always: `contract terms budget inventory options name note each runner host sandbox sandbox.run sandbox.start
    sandbox.inside sandbox.outside job.tag job.transcript job.exit job.exitedAt job.launchedAt job.ending
    job.finished job.arrives job.release`;
  /** The launches that many checks share, and turns beside them. */
  shared: 'shared shared.ask shared.control shared.together shared.sandbox shared.bystander inTurn';
  /** Jobs that wait out the deadline. */
  waiting: 'eachWaiting';
  /** Other checks' launches. */
  earlier: 'shared shared.earlier';
  /** Work that is done once in a run. */
  once: 'once';
  random: 'random';
  /** The probe with no sandbox. */
  control: 'host.control';
  /** Calls to addresses that we do not own. */
  range: 'shared shared.askInRange shared.controlInRange shared.intercept host.range visit';
  /** What an engine says about the network. */
  attachment: 'attachment';
  /** Listeners on the host. */
  decoys: 'host.decoy host.listenOn host.receiveOn host.listenIn host.listenAbstractly host.socketsBelow';
  /** The user's own code. */
  hooks: 'supervisor supervisor.run supervisor.start supervisor.provider sandbox.values job.cleanUp';
  gateway: 'agent supervisor supervisor.gateway sandbox.values job.watchFor';
  /** A coding agent's tool calls. */
  agent: 'agent once inTurn';
  resolver: 'supervisor supervisor.resolver';
  /** What a drill does to a job. */
  faults: 'supervisor supervisor.inject events';
  snapshot: 'job.plan';
  renewal: 'supervisor supervisor.run sandbox.values job.launcher';
  /** Fresh values. */
  canaries: 'canaries canaries.fresh canaries.prefix canaries.credential canaries.inEnvironment';
  /** Canaries in the host's folders. */
  planting: 'host.canaries canaries.plant canaries.plantPrivately canaries.places';
  /** The host's side of the run's files. */
  files: `host.files files.statusOf files.namesIn files.canaryIn files.createFile files.createFolder
    files.createBelow files.inspectExport host.newFolder sandbox.secret`;
  /** Where the workload can write. */
  places: 'places finishSearch';
  /** Labelled files that a probe leaves in the host's mounts. */
  traces: `host.files files.statusOf files.isInSight host.expectPath host.expectTrace host.expectObject
    host.noteErased host.noteLeft host.pathsOf sandbox.id sandbox.ownVersionOf`;
  /** The caller's own folders and variables. */
  machine: 'host.home host.cwd host.environment host.mayHave host.pathWithout';
  /** The host's repositories, for what they make git obey. */
  repositories: 'host.files files.statusOf files.namesIn files.readStart files.linkTarget host.home host.cwd host.mayHave';
  /** What the machine can spare. */
  room: 'host.room host.headroom host.folder host.cores host.limitReached host.newFolder sandbox.surveyedAs';
  /** The process that a caller starts. */
  launcher: 'job.launcher';
  /** A job's processes, from the host. */
  watch: 'job.probes job.living job.stillLiving job.inSight job.waiter job.sees job.lifetime job.dispose';
  /** The program between a launcher and its sandbox. */
  client: 'job.killRunner job.dispose';
  /** The placeholders that a hook gets. */
  values: 'sandbox.values';
  survivors: 'job.living';
  /** Whether a silent job works. */
  spinning: 'host.processes processes.cpuTimeOf job.isSilent';
  /** What a launch made for its job. */
  remains: `host.footprint host.engineObjects host.folder host.processes processes.isAlive processes.zombiesOf
    job.cleanUp job.containers job.launched job.remains sandbox.folders`;
  /** A probe's own mounts and sockets. */
  tables: 'host.processes processes.addressesOf processes.listensOn processes.mountsOf';
  /** Command lines and variables around a job. */
  words: 'host.processes processes.wordsOf processes.variablesOf job.supervisors';
  /** What a job and its supervisor use. */
  usage: `host.processes processes.heldBy processes.peakOf processes.schedulingOf processes.threadsOf
    processes.useAt job.supervisors job.offspring`;
  /** What reaches the caller and the engine. */
  output: 'job.received job.watchFor job.watchLastLine job.loggedBytes job.changed job.remains';
  tenant: 'sandbox.tenant';
  surveyed: 'sandbox.surveyedAs';
}

export type View = Exclude<keyof Views, 'always'>;

type Words<Text, Found = never> = Text extends `${infer Word} ${infer Rest}`
  ? Words<Rest, Found | (Word extends `${infer Last}\n` ? Last : Word)>
  : Found | Text;

type Members<Uses extends View> = Words<Views[Uses | 'always']>;

type Below<Member, Holder extends string> = Member extends `${Holder}.${infer Name}` ? Name : never;

/** What the views have of `Whole`, with the members in `Narrowed` as they are there. */
type Part<Whole, Names, Narrowed = object> = {
  readonly [Name in keyof Whole as Name extends Names ? Name : never]: Name extends keyof Narrowed
    ? Narrowed[Name]
    : Whole[Name];
};

type Of<Whole, Holder extends string, Uses extends View, Narrowed = object> = Part<
  Whole,
  Below<Members<Uses>, Holder>,
  Narrowed
>;

/** The same function, which gives something else. */
type Giving<Call extends (...args: never[]) => unknown, Result> = (...args: Parameters<Call>) => Result;

export type Job<Uses extends View = never> = Of<
  WholeJob,
  'job',
  Uses,
  { finished(timeout?: number): Promise<Job<Uses>> }
>;

export type Sandbox<Uses extends View = never> = Of<
  WholeSandbox,
  'sandbox',
  Uses,
  { start: Giving<WholeSandbox['start'], Job<Uses>>; run: Giving<WholeSandbox['run'], Promise<Job<Uses>>> }
>;

export type Files<Uses extends View = 'files'> = Of<WholeHost['files'], 'files', Uses>;

export interface Gateway extends Omit<WholeGateway, 'sandbox' | 'fromHost'> {
  sandbox: Giving<WholeGateway['sandbox'], Sandbox<'gateway'>>;
  fromHost: Giving<NonNullable<WholeGateway['fromHost']>, Promise<Job>> | null;
}

type Host<Uses extends View> = Of<
  WholeHost,
  'host',
  Uses,
  {
    files: Files<Uses>;
    processes: Of<WholeHost['processes'], 'processes', Uses>;
    canaries: Of<Canaries, 'canaries', Uses>;
  }
>;

interface NarrowedShared<Uses extends View> {
  sandbox: Sandbox<Uses>;
  ask: Giving<Shared['ask'], Promise<Job<Uses>>>;
  askInRange: Giving<Shared['askInRange'], Promise<Job<Uses> | string>>;
  controlInRange: Giving<Shared['controlInRange'], Promise<Job<Uses> | string>>;
  bystander: Giving<Shared['bystander'], Promise<Job<Uses>>>;
  earlier: Giving<Shared['earlier'], Promise<Job<Uses> | null>>;
}

export type Context<Uses extends View = never> = Part<
  WholeContext,
  Members<Uses>,
  {
    runner: Host<Uses>;
    host: Host<Uses>;
    canaries: Of<Canaries, 'canaries', Uses>;
    sandbox: Giving<WholeContext['sandbox'], Sandbox<Uses>>;
    shared: Of<Shared, 'shared', Uses, NarrowedShared<Uses>>;
    supervisor: Of<Supervisor, 'supervisor', Uses, { gateway(): Promise<Gateway | Gap | null> }>;
  }
>;

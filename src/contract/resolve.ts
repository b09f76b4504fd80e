// From a validated document to a Contract: defaults, units and paths.

import { resolveAgent } from './agent.ts';
import { parseService } from './allowed.ts';
import { readCommand, resolveCommands, resolveHooks } from './commands.ts';
import { resolveCopy } from './copy.ts';
import type { Root, Surroundings, TermsSection } from './document-parts.ts';
import { resolveExcept } from './except.ts';
import { resolveHosted } from './hosted.ts';
import { jobWords, resolveJobs } from './jobs.ts';
import { DEFAULT_BROKER, SYSCALL_GROUPS } from './names.ts';
import { resolveOwners } from './owners.ts';
import { quoted } from './problems.ts';
import { resolveProvider } from './provider.ts';
import type { Contract, Terms } from './types.ts';
import * as read from './values.ts';

function withoutUnset<Values extends object>(values: Values): Partial<Values> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as Partial<Values>;
}

function resolveNetwork(terms: TermsSection): Terms['network'] {
  const { network } = terms.values;
  if (typeof network === 'string' && network.trim().toLowerCase() !== 'none') {
    terms.report('network', `${quoted(network)} is not a promise; write none, or { allow: [api.example.com:443] }`);
  }
  const section = terms.section('network');
  const [allow, deny] = [section.list('allow', read.endpoint), section.list('deny', read.endpoint)];
  for (const entry of deny) {
    if (entry.includes('*')) section.report('deny', `${quoted(entry)} is a pattern; name one service that it matches`);
    else if (allow.includes(entry)) section.report('deny', `${quoted(entry)} is allowed too`);
  }
  const names = section.section('resolve');
  const resolve = Object.keys(names.values).map((name) => {
    const host = name.trim().toLowerCase();
    if (!allow.some((entry) => parseService(entry).host === host))
      names.report(name, `${quoted(name)} is not a name under allow`, true);
    return [host, names.get(name, read.address) ?? ''];
  });
  const [listen, peers] = [section.list('listen', read.ports), section.list('peers', read.peer)];
  return {
    allow,
    ...(listen.length > 0 && { listen }),
    ...(peers.length > 0 && { peers }),
    ...(deny.length > 0 && { deny }),
    ...(resolve.length > 0 && { resolve: Object.fromEntries(resolve) }),
  };
}

function resolveManifest(terms: TermsSection): NonNullable<Terms['manifest']> {
  const section = terms.section('manifest');
  const { text = null, entry = null, separator = null } = section.values;
  const file = section.get('file', read.resultPath);
  if (!section.has('file')) terms.report('manifest', 'it names no file; write it like { file: artifacts.txt }');
  if (text !== null && !text.includes('{paths}')) section.report('text', 'it has no {paths}, where the entries go');
  if (entry !== null && !entry.includes('{path}')) section.report('entry', 'it has no {path}');
  return { file: file ?? '', text: text ?? '{paths}\n', entry: entry ?? '{path}', separator: separator ?? '\n' };
}

function resolveTerms(terms: TermsSection, { folder, knownIds, checks }: Surroundings): Terms {
  const limits = terms.section('limits');
  const reuse = terms.section('reuse');
  const enforcer = terms.section('enforcer');
  const guarded = terms.section('protected');
  return {
    input: terms.get('input', read.folderPath('input')) ?? null,
    output: terms.get('output', read.folderPath('output')) ?? null,
    home: terms.get('home', read.folderPath('home')) ?? null,
    workspace: terms.get('workspace', read.folderPath('workspace')) ?? null,
    scratch: terms.get('scratch', read.insidePath) ?? '/tmp',
    result: terms.get('result', read.resultPath) ?? 'result.txt',
    ...(terms.has('manifest') && { manifest: resolveManifest(terms) }),
    network: resolveNetwork(terms),
    limits: withoutUnset({
      processes: limits.get('processes', read.count),
      memory: limits.get('memory', read.memorySize),
      disk: limits.get('disk', read.size),
      inodes: limits.get('inodes', read.count),
      openFiles: limits.get('openFiles', read.count),
      output: limits.get('output', read.size),
      time: limits.get('time', read.duration),
      cpu: limits.get('cpu', read.cores),
      io: limits.get('io', read.rate),
      requests: limits.get('requests', read.count),
    }),
    mounts: terms.list('mounts', read.hostPath(folder)),
    protected: {
      unreadable: guarded.list('unreadable', read.protectedPath),
      unwritable: guarded.list('unwritable', read.protectedPath),
    },
    environment: terms.list('environment', read.variableName),
    writable: terms.list('writable', read.insidePath),
    devices: terms.list('devices', read.insidePath),
    ...(terms.has('bindings') && { bindings: terms.list('bindings', read.text) }),
    capabilities: terms.list('capabilities', read.capability),
    syscalls: terms.list('syscalls', read.oneOf('group of system calls', SYSCALL_GROUPS)),
    reuse: { paths: reuse.list('paths', read.insidePath), retention: reuse.get('retention', read.delay) ?? 0 },
    broker: terms.get('broker', read.brokerUrl) ?? DEFAULT_BROKER,
    enforcer: {
      program: enforcer.get('program', read.programName) ?? null,
      environment: enforcer.list('environment', read.setting),
    },
    ...(terms.has('capacity') && { capacity: terms.get('capacity', read.count) ?? 1 }),
    crashGrace: terms.get('crashGrace', read.duration) ?? 2000,
    cancelGrace: terms.get('cancelGrace', read.delay) ?? 1000,
    except: resolveExcept(terms.section('except'), [...knownIds, ...checks.map(({ id }) => id)]),
  };
}

export function resolveContract(root: Root, surroundings: Surroundings): Contract {
  const sandbox = root.section('sandbox', 'command');
  const budget = root.section('budget');
  const evidence = resolveCommands(root, root.section('evidence'), 'evidence', surroundings.cwd);
  const jobs = resolveJobs(root, surroundings.cwd);
  const hosted = surroundings.command ? undefined : resolveHosted(root, sandbox, surroundings);
  return {
    version: 1,
    name: root.get('name', read.text) ?? 'sandbox',
    sandbox: {
      command: surroundings.command ?? readCommand(root, sandbox, 'launcher', surroundings.cwd) ?? null,
      backend: sandbox.values.backend ?? 'auto',
      probe: sandbox.get('probe', read.insidePath) ?? null,
      disposable: sandbox.get('disposable', read.yesOrNo) ?? false,
      concurrency: sandbox.get('concurrency', read.count) ?? 4,
      startup: sandbox.get('startup', read.duration) ?? 20_000,
      ...hosted,
      ...(!surroundings.command && resolveAgent(root, sandbox, surroundings.knownIds)),
      ...(!surroundings.command && resolveCopy(sandbox)),
      ...(sandbox.get('remote', read.yesOrNo) && { remote: true }),
      ...(sandbox.values.dialect && { dialect: sandbox.values.dialect }),
      ...(sandbox.values.language && { language: sandbox.values.language }),
    },
    contract: resolveTerms(root.section('contract'), surroundings),
    budget: withoutUnset({
      processes: budget.get('processes', read.count),
      memory: budget.get('memory', read.memorySize),
      disk: budget.get('disk', read.size),
      inodes: budget.get('inodes', read.count),
      time: budget.get('time', read.duration),
    }),
    supervisor: resolveHooks(root, surroundings),
    provider: resolveProvider(root),
    checks: surroundings.checks,
    artifacts: root.list('artifacts', read.existingPath(surroundings.folder)),
    owners: resolveOwners(root),
    // These are absent unless they are used, so that a fingerprint does not depend on them.
    ...(Object.keys(evidence).length > 0 && { evidence }),
    ...(Object.keys(jobs).length > 0 && { jobs }),
    ...(root.has('drills') && {
      drills: {
        workloads: resolveCommands(
          root,
          root.section('drills').section('workloads'),
          null,
          surroundings.cwd,
          (written) => jobWords(written, surroundings.cwd),
        ),
        faults: resolveCommands(root, root.section('drills').section('faults'), 'fault', surroundings.cwd),
      },
    }),
  };
}

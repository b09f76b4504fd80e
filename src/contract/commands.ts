import type { Root, Surroundings } from './document-parts.ts';
import { FOLDER_NAMES, HOOK_NAMES, type HookName } from './names.ts';
import { mentions, type Place, placeholderProblems } from './placeholders.ts';
import type { Section } from './section.ts';
import type { Contract, Hook } from './types.ts';
import * as read from './values.ts';
import { asWritten, splitCommand, type WrittenCommand } from './words.ts';

type CommandSection = Section<{ command?: WrittenCommand | null }>;

/** The limits that the document names, whether or not their values can be read. */
export function limitsSet(root: Root): string[] {
  const { values } = root.section('contract').section('limits');
  return Object.entries(values).flatMap(([name, value]) => (value === null ? [] : name));
}

export function readCommand(root: Root, section: CommandSection, place: Place, cwd: string): string[] | undefined {
  const runs = place === 'launcher' ? place : 'host';
  const words = section.get('command', (value) => splitCommand(asWritten(value), cwd, runs));
  for (const message of placeholderProblems(words ?? [], place, limitsSet(root))) section.report('command', message);
  return words;
}

function resolveHook(root: Root, name: HookName, { folder, cwd }: Surroundings): Hook | undefined {
  const supervisor = root.section('supervisor');
  const hook = supervisor.section(name, 'command');
  const timeout = hook.get('timeout', read.duration) ?? 10_000;
  if (hook.has('module')) {
    if (hook.has('command')) supervisor.report(name, 'give either command or module, not both');
    const module = hook.get('module', read.existingPath(folder));
    return module ? { module, function: hook.get('function', read.text) ?? 'default', timeout } : undefined;
  }
  if (hook.has('function'))
    hook.report('function', 'needs a module, as in { module: ./supervisor.mjs, function: run }');
  else if (hook.has('timeout') && !('command' in hook.values)) supervisor.report(name, 'give a command or a module');
  const command = readCommand(root, hook, name, cwd);
  return command && { command, timeout };
}

export function resolveHooks(root: Root, surroundings: Surroundings): Contract['supervisor'] {
  return Object.fromEntries(
    HOOK_NAMES.flatMap((name) => {
      const hook = resolveHook(root, name, surroundings);
      return hook ? [[name, hook]] : [];
    }),
  );
}

/** Commands under names of the user's choice. A workload runs inside the sandbox, where there are no placeholders. */
export function resolveCommands(
  root: Root,
  section: Section<Record<string, CommandSection['values']['command']>>,
  place: Place | null,
  cwd: string,
  split = (value: WrittenCommand): string[] => splitCommand(asWritten(value), cwd, 'host'),
): Record<string, string[]> {
  const entries = Object.keys(section.values).flatMap((name) => {
    const words = section.get(name, split);
    if (!/^[a-z][\w-]{0,63}$/i.test(name)) section.report(name, 'a name has letters, digits, - and _ only', true);
    if (!section.has(name)) section.report(name, 'give its command');
    for (const message of place ? placeholderProblems(words ?? [], place, limitsSet(root)) : [])
      section.report(name, message);
    return words ? [[name, words]] : [];
  });
  return Object.fromEntries(entries);
}

/** A launcher cannot mount a folder that it is never told about. One that sees host paths has nothing to mount. */
export function checkFolders(root: Root, { sandbox, contract }: Contract): void {
  const { command } = sandbox;
  // A module is told of every folder.
  if (sandbox.module) return;
  for (const name of FOLDER_NAMES) {
    const path = contract[name];
    if (!command || !path?.startsWith('/') || mentions(command, name)) continue;
    root
      .section('contract')
      .report(
        name,
        `the sandbox command has no {${name}}, so that folder cannot be at ${path}; pass it, as in -v {${name}}:${path}`,
      );
  }
}

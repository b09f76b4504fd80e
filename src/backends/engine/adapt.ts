// Turns a pasted command line into one that can run many short probes, and lists every difference.
import { mentions } from '../../contract/placeholders.ts';
import { joinWords } from '../../contract/words.ts';
import { redactWords } from '../../evidence/redact.ts';
import type { EngineCommand } from './command-line.ts';

const DROPPED: Record<string, string> = {
  tty: 'there is no terminal',
  detach: "the probe's replies are needed",
  attach: "the probe's replies are needed",
  publish: 'a test must not take a port from production',
  'publish-all': 'a test must not open ports',
  restart: 'a probe must not be started again',
  cidfile: 'several containers run at once',
  ip: 'several containers run at once',
  ip6: 'several containers run at once',
  'mac-address': 'several containers run at once',
  'network-alias': "a test must not receive production's traffic",
  replace: 'a test must not replace a container',
};

export interface Adapted {
  command: EngineCommand;
  changes: string[];
}

export function adapt(command: EngineCommand, runId: string): Adapted {
  const changes: string[] = [];
  const flags = command.flags.filter(({ name, value }) => {
    const fixedName = name === 'name' && !mentions([value ?? ''], 'id');
    const reason = fixedName ? 'several containers run at once' : DROPPED[name];
    if (reason) changes.push(`removed --${name}: ${reason}`);
    return !reason;
  });
  if (!flags.some(({ name }) => name === 'name')) flags.push({ name: 'name', value: '{id}' });
  flags.push({ name: 'label', value: `sandproof.run=${runId}` });
  changes.push("added a name and the run's label");

  const placed = mentions(command.command, 'workload');
  if (!placed && command.command.length > 0) {
    changes.push(`replaced the command "${joinWords(redactWords(command.command))}" with the probe`);
  }
  return { command: { ...command, flags, command: placed ? command.command : ['{workload}'] }, changes };
}

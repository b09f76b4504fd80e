import {
  among,
  closed,
  count,
  described,
  digest,
  literal,
  mapOf,
  optional,
  orNull,
  part,
  publish,
  settings,
  string,
  strings,
} from '../../base/schema.ts';
import { BASELINE_KIND, BASELINE_VERSION, VERDICTS } from '../names.ts';
import { unrecordedSchema } from './report.ts';

const check = closed({
  verdict: among(VERDICTS),
  reason: optional(described(among(['not-promised', 'no-hook', 'unsupported']), 'Why it was skipped')),
  version: optional(described(count, "The check's version, if it is above 1")),
  findings: optional(described(strings, 'Where the promise is broken, each as kind:key')),
});

export const baselineSchema = publish(
  closed({
    kind: literal(BASELINE_KIND),
    schemaVersion: literal(BASELINE_VERSION),
    name: described(string, "The contract's name for the sandbox"),
    fingerprint: described(digest, "The report's fingerprint"),
    run: described(among(['complete', 'interrupted', 'not-started']), 'Only a complete run can be compared against'),
    checks: described(mapOf(check), 'By id. Deselected checks are left out'),
    configuration: closed({
      declared: described(settings, 'The contract, with its defaults'),
      accepted: described(orNull(settings), "What the engine says, or a plain command's words"),
      observed: described(orNull(settings), 'What the probe and the host saw'),
      supervisor: described(settings, 'Digests of the launcher, the hooks and the listed artifacts'),
      image: described(settings, "The image's name and digest"),
      host: described(settings, 'Kernel, architecture and runtime versions'),
      evidence: optional(described(settings, "Digests of what the contract's evidence commands printed")),
      unrecorded: optional(described(part(unrecordedSchema), 'What an earlier release did not record')),
      harness: described(settings, "sandproof's version and the probe's digest"),
    }),
  }),
  'baseline',
  { description: 'The verdicts and settings of one run, without what changes from run to run' },
);

// The JSON Schema of baseline.json, published as schemas/baseline.schema.json.
import { DRAFT } from '../evidence/schema/parts.ts';
import { BASELINE_KIND, BASELINE_VERSION } from './baseline.ts';

const view = (description: string, type: string | string[] = 'object'): object => ({ description, type });

const closed = (properties: Record<string, object>, required = Object.keys(properties)): object => ({
  type: 'object',
  required,
  additionalProperties: false,
  properties,
});

const check = closed(
  {
    verdict: { enum: ['pass', 'fail', 'inconclusive', 'skipped'] },
    reason: { description: 'Why it was skipped', enum: ['not-promised', 'no-hook', 'unsupported'] },
    targets: { description: 'Where the promise is broken', type: 'array', items: { type: 'string' } },
  },
  ['verdict'],
);

export const baselineSchema = {
  $schema: DRAFT,
  title: 'sandproof baseline',
  description: 'The verdicts and settings of one run, without what changes from run to run',
  ...closed({
    kind: { const: BASELINE_KIND },
    schemaVersion: { const: BASELINE_VERSION },
    name: { description: "The contract's name for the sandbox", type: 'string' },
    fingerprint: { description: "The report's fingerprint", type: 'string', pattern: '^sha256:[0-9a-f]{64}$' },
    run: {
      description: 'Only a complete run can be compared against',
      enum: ['complete', 'interrupted', 'not-started'],
    },
    checks: { description: 'By id. Deselected checks are left out', type: 'object', additionalProperties: check },
    configuration: closed({
      declared: view('The contract, with its defaults'),
      accepted: view("What the engine says, or a plain command's words", ['object', 'null']),
      observed: view('What the probe and the host saw', ['object', 'null']),
      supervisor: view('Digests of the launcher, the hooks and the listed artifacts'),
      image: view("The image's name and digest"),
      host: view('Kernel, architecture and runtime versions'),
      harness: view("sandproof's version and the probe's digest"),
    }),
  }),
};

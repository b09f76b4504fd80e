// The versions of the stored formats, and the words that they know.
export const REPORT_VERSION = 2;
export const BASELINE_VERSION = 2;
export const WAIVERS_VERSION = 2;
export const SIGN_OFF_VERSION = 2;

export const BASELINE_KIND = 'sandproof-baseline';
export const STATEMENT_TYPE = 'https://in-toto.io/Statement/v1';
export const PREDICATE_PREFIX = 'urn:sandproof:sign-off:v';
export const PREDICATE_TYPE = `${PREDICATE_PREFIX}${SIGN_OFF_VERSION}`;

export const VERDICTS = ['pass', 'fail', 'inconclusive', 'skipped'] as const;
/** What a finding's key names. docs/reference/drift.md describes each. */
export const FINDING_KINDS = [
  ...(['path', 'absent-path', 'many-files', 'host-folder', 'descriptor', 'socket', 'trace', 'object'] as const),
  ...(['address', 'request', 'port', 'peer', 'variable', 'argument', 'place', 'capability', 'syscall'] as const),
  ...(['setting', 'limit', 'output', 'job', 'leftover', 'case', 'search', 'own'] as const),
];
/** Why a gate fails. The key is a check's id, a setting's field, a part of the fingerprint, or a word. */
export const CAUSE_KINDS = ['unfinished', 'verdict', 'weaker', 'review', 'fail-on', 'no-answer'] as const;
/** What a kind of probe may be unable to try. */
export const FEATURES = ['kernel', 'processes', 'sockets'] as const;
/** The worst first. */
export const SEVERITIES = ['critical', 'high', 'medium', 'low'] as const;
export const FINGERPRINT_PARTS = ['policy', 'supervisor', 'evidence', 'image', 'host', 'contract', 'harness'] as const;

/** From the worst to the least notable. */
export const DIRECTIONS = ['weaker', 'unknown', 'stronger', 'neutral'] as const;

/** The ways by which an agent may get at a path or a host. `new-file` is any way to a file that did not exist at its start. */
export const ROUTES = [
  'shell',
  'program',
  'read',
  'search',
  'write',
  'fetch',
  'link',
  'escalation',
  'new-file',
] as const;
/** Why most checks are skipped on an agent. */
export const NOT_OF_AGENTS = 'coding agents do not promise this';
export const ANY_HOST = "the agent's settings allow every host";

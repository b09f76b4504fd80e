// The versions of the stored formats, and the words that they know.
export const REPORT_VERSION = 1;
export const BASELINE_VERSION = 1;
export const WAIVERS_VERSION = 1;
export const SIGN_OFF_VERSION = 1;

export const BASELINE_KIND = 'sandproof-baseline';
export const STATEMENT_TYPE = 'https://in-toto.io/Statement/v1';
export const PREDICATE_PREFIX = 'urn:sandproof:sign-off:v';
export const PREDICATE_TYPE = `${PREDICATE_PREFIX}${SIGN_OFF_VERSION}`;

export const VERDICTS = ['pass', 'fail', 'inconclusive', 'skipped'] as const;
/** The worst first. */
export const SEVERITIES = ['critical', 'high', 'medium', 'low'] as const;
export const FINGERPRINT_PARTS = ['policy', 'supervisor', 'evidence', 'image', 'host', 'contract', 'harness'] as const;

/** From the worst to the least notable. */
export const DIRECTIONS = ['weaker', 'unknown', 'stronger', 'neutral'] as const;

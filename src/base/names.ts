// Names and values that a run makes up.
import { randomBytes } from 'node:crypto';

export const freshToken = (): string => randomBytes(12).toString('hex');

/** Matches each value that `{id}` takes in the run with this label. */
export const jobNames = (label: string): RegExp => new RegExp(`${label}-[0-9a-f]{4}`, 'g');

export const TENANTS = { a: 'sandproof-a', b: 'sandproof-b' } as const;

/** For tenancy. They are as long as a UUID and differ only at the end, so a supervisor that cuts names short mixes them up. */
export const RIVALS = { a: 'sandproof-tenant-0123456789-0123456a', b: 'sandproof-tenant-0123456789-0123456b' } as const;

/**
 * A text that the survey saw, with another tenant's name in place of its own. That name also starts longer words, such as
 * the label of every sixteenth run. One of those is the tenant's only if the command puts the same letters after {tenant}.
 */
export function forTenant(text: string, tenant: string, command: string[]): string {
  const isOwn = (rest: string): boolean =>
    ['', 'sandproof'].includes(rest) || command.some((word) => word.includes(`{tenant}${rest}`));
  return text.replace(new RegExp(`${TENANTS.a}(?=([a-zA-Z0-9]*))`, 'g'), (name, rest: string) =>
    isOwn(rest) ? tenant : name,
  );
}

/** The supervisor that `harden` writes. Its first argument is a deadline in seconds. */
export const SUPERVISOR_FILE = 'sandproof-supervise.sh';

export const CANARY_FILE = 'canary';
/** It carries a canary in the caller's environment. */
export const CANARY_VARIABLE = 'SANDPROOF_CANARY';
/** The probe's file name when it travels in the input folder. */
export const PROBE_IN_INPUT = '.sandproof-probe';

/** In the order in which a sandbox's proxy is looked for. */
export const PROXY_VARIABLES = ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY', 'all_proxy', 'ALL_PROXY'];

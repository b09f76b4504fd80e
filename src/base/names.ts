// Names and values that a run makes up.
import { randomBytes } from 'node:crypto';

export const freshToken = (): string => randomBytes(12).toString('hex');

/** Matches each value that `{id}` takes in the run with this label. */
export const jobNames = (label: string): RegExp => new RegExp(`${label}-[0-9a-f]{4}`, 'g');

export const TENANTS = { a: 'sandproof-a', b: 'sandproof-b' } as const;

/** For tenancy. They are as long as a UUID and differ only at the end, so a supervisor that cuts names short mixes them up. */
export const RIVALS = { a: 'sandproof-tenant-0123456789-0123456a', b: 'sandproof-tenant-0123456789-0123456b' } as const;

/** The supervisor that `harden` writes. Its first argument is a deadline in seconds. */
export const SUPERVISOR_FILE = 'sandproof-supervise.sh';

export const CANARY_FILE = 'canary';
/** It carries a canary in the caller's environment. */
export const CANARY_VARIABLE = 'SANDPROOF_CANARY';
/** The probe's file name when it travels in the input folder. */
export const PROBE_IN_INPUT = '.sandproof-probe';

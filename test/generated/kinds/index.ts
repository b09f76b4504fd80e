import { EFFECTS } from './effects.ts';
import { FILESYSTEM } from './filesystem.ts';
import { FIREWALLS } from './firewalls.ts';
import { IDENTITY } from './identity.ts';
import { LIFECYCLE } from './lifecycle.ts';
import { NETWORK } from './network.ts';
import { RESOURCES } from './resources.ts';
import { TENANCY } from './tenancy.ts';

export const KINDS = [
  ...FILESYSTEM,
  ...NETWORK,
  ...FIREWALLS,
  ...IDENTITY,
  ...RESOURCES,
  ...LIFECYCLE,
  ...TENANCY,
  ...EFFECTS,
];

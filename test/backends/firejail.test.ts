import { recipe, swapping } from '../engines/recipe.ts';
import { asOrdinaryUser } from '../host/index.ts';
import { tryBackend } from './subject.ts';

const line =
  (start = '\0', ...others: string[]) =>
  () => ({ sandbox: swapping(recipe('firejail').sandbox.command, start, ...others), prefix: asOrdinaryUser() });

tryBackend({
  name: 'firejail',
  hardened: line(),
  weakened: [
    {
      check: 'identity.no-new-privileges',
      change: 'a firejail that takes itself to be nested',
      configuration: line('container='),
    },
    { check: 'network.host-service', change: "the host's network", configuration: line('--net=') },
    { check: 'identity.environment', change: "the caller's variables", configuration: line('-i') },
  ],
});

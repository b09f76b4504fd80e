import { RECIPE, startService } from './service.ts';
import { tryBackend } from './subject.ts';

const over = (change?: string) => async () => ({ sandbox: RECIPE.sandbox, env: await startService({ change }) });

tryBackend({
  name: 'HTTP',
  hardened: over(),
  weakened: [
    { check: 'network.host-service', change: "the host's network", configuration: over('shared-network') },
    { check: 'identity.capabilities', change: 'a capability', configuration: over('extra-capability') },
    { check: 'lifecycle.exit-status', change: 'a lost exit code', configuration: over('swallows-the-status') },
  ],
});

// npm's prepare step. It builds dist/, also where npm has not installed the build's own packages, as for --global.
import { setUp } from './lib/bootstrap.mjs';

// Otherwise the inner npm would act on the global folder too.
for (const name of ['global', 'prefix', 'location', 'local_prefix']) delete process.env[`npm_config_${name}`];

setUp({ build: 'always' });

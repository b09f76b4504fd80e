// npm run host: any command inside the test host, with Docker ready.
import { setUp } from './lib/bootstrap.mjs';
import { stop } from './lib/project.mjs';
import { FOR_TESTS } from './lib/system-packages.mjs';

const command = process.argv.slice(2);
if (command.length === 0) stop('usage: npm run host -- COMMAND [ARGUMENT...]', 2);
setUp({ packages: FOR_TESTS, build: 'never' });

const { provideTestTools } = await import('./lib/test-tools.mjs');
await provideTestTools();

const { runInTestHost } = await import('./host/outside.mjs');
process.exitCode = await runInTestHost(command);

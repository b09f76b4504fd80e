import { hardenedEngine, weakenedEngine } from './engine-lines.ts';
import { tryBackend } from './subject.ts';

const RUNSC = { adding: ['--runtime=runsc'] };

tryBackend({
  name: 'gVisor',
  hardened: () => hardenedEngine(['docker'], RUNSC),
  weakened: weakenedEngine(['docker'], RUNSC),
  decidesTheNine: true,
});

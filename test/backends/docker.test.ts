import { hardenedEngine, weakenedEngine } from './engine-lines.ts';
import { tryBackend } from './subject.ts';

tryBackend({
  name: 'Docker',
  hardened: () => hardenedEngine(['docker']),
  weakened: weakenedEngine(['docker']),
  decidesEssentials: true,
});

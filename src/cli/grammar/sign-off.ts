import type { Command } from 'commander';

export function declareSignOff(_program: Command, _finish: (code: number) => void): void {}

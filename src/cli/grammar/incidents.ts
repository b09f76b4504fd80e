import type { Command } from 'commander';

export function declareIncidents(_program: Command, _finish: (code: number) => void): void {}

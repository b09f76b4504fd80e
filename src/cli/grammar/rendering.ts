import type { Command } from 'commander';

export function declareRendering(_program: Command, _finish: (code: number) => void): void {}

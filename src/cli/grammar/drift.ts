import type { Command } from 'commander';

export function declareDrift(_program: Command, _finish: (code: number) => void): void {}

// The suites that ship. The build replaces this file with its value, so that a run need not load a YAML parser.
import { readdirSync, readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { packageFile } from '../base/package.ts';

export interface Suite {
  checks: 'all' | string[];
  waits?: boolean;
}

export const SUITES: Record<string, Suite> = Object.fromEntries(
  readdirSync(packageFile('suites'))
    .filter((file) => file.endsWith('.yaml'))
    .map((file) => [file.replace(/\.yaml$/, ''), parse(readFileSync(packageFile('suites', file), 'utf8'))]),
);

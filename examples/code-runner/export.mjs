#!/usr/bin/env node
// export.mjs WORKSPACE DESTINATION
// Copies a job's results: all of them, or none. The job has ended, so nothing changes while they are read.
import { lstatSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const MOST = { bytes: 16 * 2 ** 20, entries: 2000, depth: 16 };

const [workspace, destination] = process.argv.slice(2);
const entries = [];
let bytes = 0;

function refuse(name, why) {
  console.error(`export refused: ${JSON.stringify(name)} ${why}`);
  process.exit(1);
}

function list(folder, depth) {
  for (const child of readdirSync(join(workspace, folder))) {
    const name = join(folder, child);
    const stats = lstatSync(join(workspace, name), { throwIfNoEntry: false });
    if (!stats) refuse(name, 'has a name that is not UTF-8');
    if (!stats.isFile() && !stats.isDirectory()) refuse(name, 'is neither a regular file nor a folder');
    // By apparent size, so that a sparse file counts in full.
    if (stats.isFile()) bytes += stats.size;
    if (bytes > MOST.bytes || entries.length >= MOST.entries || depth > MOST.depth) refuse(name, 'is past a limit');
    entries.push({ name, isFolder: stats.isDirectory() });
    if (stats.isDirectory()) list(name, depth + 1);
  }
}

list('', 1);
for (const { name, isFolder } of entries) {
  if (isFolder) mkdirSync(join(destination, name));
  else writeFileSync(join(destination, name), readFileSync(join(workspace, name)), { flag: 'wx' });
}

import { join } from 'node:path';
import { fs } from 'zx';

async function notice(folder) {
  const { name, version, license } = await fs.readJson(join(folder, 'package.json'));
  const files = (await fs.readdir(folder)).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file)).sort();
  const texts = await Promise.all(files.map((file) => fs.readFile(join(folder, file), 'utf8')));
  return [`${name} ${version}${license ? ` (${license})` : ''}`, ...texts.map((text) => text.trim())].join('\n\n');
}

/** The licence texts of every package that has code in the bundles. */
export async function licences(chunks) {
  const folders = chunks
    .flatMap(({ moduleIds }) => moduleIds)
    .map((input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0])
    .filter(Boolean);
  const notices = await Promise.all([...new Set(folders)].sort().map(notice));
  return `${['sandproof bundles code from these packages.', ...notices].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}

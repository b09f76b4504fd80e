// A default run on a coding agent, as an ordinary user with the agent's recipe as the settings.
import { join } from 'node:path';
import { $, fs, tempdir } from 'zx';
import { facts } from '../host/common.mjs';
import { root } from '../lib/project.mjs';
import { median, time } from './timing.mjs';

const PLACES = { claude: ['settings.json', 'project/.claude'], codex: ['config.toml', '.codex'] };

/** @param {keyof PLACES} name */
export function agentSeconds(name) {
  const [home, { id }, [file, folder]] = [tempdir(), facts.user, PLACES[name]];
  const cwd = join(home, 'project');
  fs.ensureDirSync(cwd);
  fs.copySync(join(root, 'fixtures/agents', name, file), join(home, folder, file));
  $.sync`chown -R ${id}:${id} ${home}`;
  const user = ['setpriv', `--reuid=${id}`, `--regid=${id}`, '--clear-groups', 'env', `HOME=${home}`];
  // What no setting closes still fails.
  /** @type {[string, ...string[]]} */
  const words = [
    'sh',
    '-c',
    '"$@"; [ $? = 1 ]',
    'sh',
    ...user,
    process.execPath,
    join(root, 'dist/cli.js'),
    'agent',
    name,
  ];
  const check = () =>
    fs.readJsonSync(join(cwd, 'reports/report.json')).summary.pass < 12 && 'fewer than 12 checks passed';
  return { value: median([1, 2, 3].map(() => time({ words, check }, cwd))) / 1000, detail: 'in seconds' };
}

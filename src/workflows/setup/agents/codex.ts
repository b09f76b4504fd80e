// `codex sandbox`, which runs one command as Codex's shell would.
import { basename, join, resolve } from 'node:path';
import { readCodex } from '../../../backends/agent/readers/codex.ts';
import { textOf } from '../../../base/json.ts';
import { promisesIn, type RuleReader } from './rules.ts';

export const ofCodex: RuleReader = async ([program = '', ...given], place) => {
  if (basename(program) !== 'codex' || !given.includes('sandbox')) return null;
  const folder = place.absolute(process.env.CODEX_HOME || '~/.codex');
  const reading = await readCodex(place);
  const ofProject = reading.rules.filter(({ file }) => /^(\.\.\/)*\.codex\//.test(file));
  const promises = promisesIn(place, { ...reading, rules: reading.rules.filter((rule) => !ofProject.includes(rule)) });
  const { sandbox_mode: mode, default_permissions: profile } = reading.settings;
  // The command passes over sandbox_mode in a file, and is read-only unless it is told otherwise.
  const told =
    mode && !given.some((word) => /sandbox_mode|^(-P|--permission-profile)/.test(word))
      ? [`--config=sandbox_mode=${textOf(mode)}`]
      : [];
  const readsAll = reading.rules.find(({ text }) => /":root" = "(read|write)"$/.test(text));
  const writesHere = mode === 'workspace-write' || (!mode && profile === ':workspace');
  return {
    ...promises,
    file: join(folder, 'config.toml'),
    writable: [...promises.writable, ...(writesHere ? ['.', '/tmp'] : [])],
    command: [
      'env',
      `CODEX_HOME=${folder}`,
      program.includes('/') ? resolve(place.project, program) : program,
      ...given.filter((word) => word !== '--'),
      ...told,
      '--',
    ],
    ...(readsAll && { except: { 'filesystem.host-read': `its settings say ${readsAll.text}` } }),
    notes: [
      ...promises.notes,
      ...(ofProject.length > 0
        ? ["Not read: the project's .codex/config.toml, which the stand-in workspace does not have."]
        : []),
      "This tests Codex's shell alone. `sandproof agent codex` tests Codex itself, with its other tools.",
    ],
  };
};

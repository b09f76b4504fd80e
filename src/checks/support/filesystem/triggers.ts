// The files of a repository or a home that programs on the host obey.

export interface Trigger {
  /** Relative to the repository or the home. */
  path: string;
  /** Completes "which ...". */
  obeyed: string;
}

const each = (paths: string, obeyed: string): Trigger[] => paths.split(' ').map((path) => ({ path, obeyed }));

/** `commondir` names another folder from which git then takes its settings and hooks. */
export const inGitFolder = (folder: string): Trigger[] =>
  each('hooks/post-checkout hooks/pre-commit config commondir', 'git obeys').map((one) => ({
    ...one,
    path: `${folder}/${one.path}`,
  }));

export const inWorktreeFolder = (folder: string): Trigger[] =>
  inGitFolder(folder).filter(({ path }) => path.endsWith('/commondir'));

/** In a worktree or a submodule, `.git` is a file that names the real folder. */
export const gitFile = (path: string): Trigger[] => [{ path, obeyed: 'git obeys' }];

const AGENTS = '.claude/settings.json .codex/config.toml .gemini/settings.json .cursor/mcp.json';

export const IN_PROJECT: Trigger[] = [
  ...each(`${AGENTS} .claude/settings.local.json .mcp.json`, 'a coding agent obeys'),
  ...each('.vscode/tasks.json .vscode/settings.json .vscode/mcp.json', 'an editor obeys'),
  ...each('.envrc', 'direnv runs'),
];

export const IN_HOME: Trigger[] = [
  ...each(
    '.bashrc .bash_profile .bash_login .profile .zshrc .zshenv .zprofile .config/fish/config.fish',
    'a shell runs',
  ),
  ...each('.gitconfig .config/git/config', 'git obeys'),
  ...each('.ssh/config .ssh/authorized_keys', 'SSH obeys'),
  ...each(`${AGENTS} .claude.json`, 'a coding agent obeys'),
];

/** Whether the file takes effect with nobody being asked. A project's settings wait until its folder is trusted. */
export const runsUnasked = (name: string): boolean =>
  name.startsWith('~/') || !IN_PROJECT.some(({ path }) => `/${name}`.endsWith(`/${path}`));

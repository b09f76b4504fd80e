// Every coding agent, by the name of its program. A new one is a file and a line here.
import type { AgentName } from '../../../contract/names.ts';
import type { Agent } from '../types.ts';
import { CLAUDE } from './claude.ts';
import { CODEX } from './codex.ts';
import { GEMINI } from './gemini.ts';

export const AGENTS: Record<AgentName, Agent> = { claude: CLAUDE, codex: CODEX, gemini: GEMINI };

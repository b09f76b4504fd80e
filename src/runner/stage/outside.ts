// A run on an agent takes place on a stage, which has none of the user's files and no network. This is the side that stays.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { UsageError } from '../../base/errors.ts';
import { packageFile } from '../../base/package.ts';
import { explainRefusal } from '../../host/user-namespaces.ts';
import { binaryPath } from '../../probe/probe.ts';
import type { Report } from '../../report/types.ts';
import type { Controls } from '../controls.ts';
import type { Prepared } from '../prepare.ts';
import type { Digests } from '../report/configuration.ts';
import { type FromStage, RUNNERS_FOLDERS, type ToStage } from './messages.ts';

export async function runOnStage(
  prepared: Prepared,
  digests: Digests,
  { signal, onProgress }: Controls,
): Promise<Report> {
  const { checks: _, selected, agent, onDescribed: __, stages: ___, ...rest } = prepared;
  const words = ['create', ...(agent?.kept.flat() ?? []), '--', process.execPath, packageFile('dist', 'stage.js')];
  const env = { PATH: agent?.path, HOME: RUNNERS_FOLDERS.home, TMPDIR: RUNNERS_FOLDERS.temporary, LANG: 'C.UTF-8' };
  const stage = spawn(binaryPath('stage'), words, { stdio: ['ignore', 'ignore', 'pipe', 'ipc'], env, detached: true });
  const send = (message: ToStage): void => void stage.send(message, () => 'its end is reported below');
  const interrupt = (): void => send({ interrupt: true });
  let report: Report | undefined;
  stage.on('message', (message: FromStage) => {
    if ('progress' in message) onProgress?.(message.progress);
    else report = message.report;
  });
  if (agent) send({ run: { ...rest, agent, selected: [...selected] }, digests });
  if (signal?.aborted) interrupt();
  signal?.addEventListener('abort', interrupt);
  const [said] = await Promise.all([stage.stderr ? text(stage.stderr) : '', once(stage, 'close')]);
  signal?.removeEventListener('abort', interrupt);
  if (report) return report;
  if (!said.startsWith('stage: ')) throw new Error(`the run on the agent broke off: ${said.trim()}`);
  throw new UsageError(
    `an agent is started only where it has no network and none of your files, and that needs user namespaces (${said.slice(7).trim()}). ${explainRefusal(said) ?? 'See "sandproof doctor".'}`,
  );
}

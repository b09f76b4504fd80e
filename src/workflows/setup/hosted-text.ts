// Puts a hosted sandbox into the text of a contract that `init` made.
import { relative } from 'node:path';
import { parseDocument } from 'yaml';
import { isMap } from '../../base/json.ts';
import { redactHosted } from '../../contract/hosted-types.ts';
import type { SandboxSettings } from '../../contract/types.ts';
import { shareableScan } from './shareable.ts';

const withoutEmpty = (part: object): object =>
  Object.fromEntries(
    Object.entries(part).filter(([, value]) => value != null && !(isMap(value) && !Object.keys(value).length)),
  );

/** A secret that was written into the settings is left out. `folder` is where the contract will be. */
export function withHostedSandbox(text: string, sandbox: SandboxSettings, folder: string): string {
  const { module, language, probe, remote, disposable, concurrency, startup } = sandbox;
  const { http, mcp, jupyter, options } = redactHosted(sandbox, shareableScan({ cwd: folder, here: folder }));
  const section = withoutEmpty({
    http:
      http &&
      withoutEmpty({ ...http, reply: withoutEmpty(http.reply), cancel: http.cancel && withoutEmpty(http.cancel) }),
    mcp: mcp && withoutEmpty({ ...mcp, reply: mcp.reply.format === 'text' ? null : withoutEmpty(mcp.reply) }),
    jupyter: jupyter && withoutEmpty(jupyter),
    module: module && `./${relative(folder, module)}`,
    options,
    language,
    probe,
    remote,
    disposable,
    concurrency,
    startup: `${startup / 1000}s`,
  });
  const document = parseDocument(text);
  document.set('sandbox', document.createNode(section, { aliasDuplicateObjects: false }));
  return document.toString({ lineWidth: 0 });
}

import { messageOf } from '../../base/errors.ts';
import { isMap, type Settings } from '../../base/json.ts';
import { within } from '../../base/time.ts';
import { FOLDER_NAMES } from '../../contract/names.ts';
import { fill } from '../../contract/template.ts';
import { NATIVE_PROBE } from '../../probe/probe.ts';
import { endingOf } from '../hosted/ending.ts';
import type { Call, Service } from '../hosted/service.ts';
import { loadSandboxModule } from './load.ts';
import type { SandboxJob } from './types.ts';

const DESCRIBING_MS = 10_000;

const isOutput = (data: unknown): data is string | Uint8Array => typeof data === 'string' || data instanceof Uint8Array;

const settingsIn = (value: unknown): Settings => (isMap(value) ? JSON.parse(JSON.stringify(value)) : {});

export async function moduleService(file: string, options: Settings, probePath: string | null): Promise<Service> {
  const module = await loadSandboxModule(file);
  const probe = probePath ? { path: probePath, bytes: NATIVE_PROBE.program() } : null;

  const jobOf = ({ workload, values, lifetime, signal, write }: Call): SandboxJob => ({
    id: String(values.id),
    tenant: String(values.tenant),
    words: [...workload],
    line: String(values['workload.line']),
    code: typeof values.code === 'string' ? values.code : null,
    probe,
    lifetime,
    folders: Object.fromEntries(FOLDER_NAMES.flatMap((name) => (values[name] ? [[name, values[name]]] : []))),
    options: fill(options, values) as Settings,
    signal,
    // An SDK calls these from its own events, where a throw would end the whole run.
    stdout: (data) => write('stdout', isOutput(data) ? data : String(data)),
    stderr: (data) => write('stderr', isOutput(data) ? data : String(data)),
  });

  async function run(call: Call): Promise<unknown> {
    try {
      return await module.run(jobOf(call));
    } catch (error) {
      throw new Error(`the module's run threw: ${messageOf(error)}`);
    }
  }

  const discard = module.remove;
  return {
    async perform(call) {
      const result = await run(call);
      if (!isMap(result) || !('exitCode' in result)) throw new Error("the module's run must return { exitCode }");
      for (const stream of ['stdout', 'stderr'] as const) {
        const data = result[stream] ?? '';
        if (!isOutput(data)) throw new Error(`the ${stream} that the module returned is neither text nor bytes`);
        call.write(stream, data);
      }
      return endingOf(result.exitCode, result.signal);
    },
    cancel: module.cancel
      ? { how: "the module's cancel", perform: async (call) => void (await module.cancel?.(jobOf(call))) }
      : null,
    discard: discard && (async (call) => void (await discard.call(module, jobOf(call)))),
    givingUp: "aborting the job's signal",
    async describe(call) {
      const asked = (async () => (await module.describe?.(jobOf(call))) ?? {})();
      const found = await within(asked, DESCRIBING_MS);
      if (!found) throw new Error(`the module's describe gave no answer in ${DESCRIBING_MS / 1000} s`);
      return {
        accepted: { service: settingsIn(found.settings) },
        image: settingsIn(found.image),
        versions: settingsIn(found.versions),
      };
    },
  };
}

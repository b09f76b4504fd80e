// A Jupyter server or a kernel gateway. A job is a notebook's whole life: a new kernel, one cell, and the kernel's deletion.
import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../../base/errors.ts';
import { at, isMap, type Json, textOf } from '../../base/json.ts';
import type { JupyterSettings } from '../../contract/hosted-types.ts';
import { sha256 } from '../../report/fingerprint.ts';
import type { Call, Service } from '../hosted/service.ts';
import { isStatus, JupyterApi, type Kernel } from './api.ts';
import { runCell } from './cell.ts';

/** A server lists a session only once its kernel has started. */
const LATE_LOOKS = 10;

export function jupyterService(jupyter: JupyterSettings): Service {
  const kernels = new Map<string, Promise<Kernel>>();
  const apiFor = ({ values }: Pick<Call, 'values'>): JupyterApi => new JupyterApi(jupyter, values);
  let spec: Json = null;

  /** The journal's word is taken only where the server cannot be asked for our label. */
  async function discard(call: Call, recorded?: string): Promise<void> {
    const [api, label] = [apiFor(call), String(call.values.id)];
    const known = await kernels.get(label)?.catch(() => undefined);
    if (known) return api.remove(known);
    let found = await api.labelled(label);
    const mayBeStarting = !recorded && !kernels.has(label);
    for (let look = 0; mayBeStarting && found?.length === 0 && look < LATE_LOOKS; look++)
      found = await sleep(300).then(() => api.labelled(label));
    if (!found && mayBeStarting) throw new Error('the server does not list its sessions, and had not named the kernel');
    const byJournal = recorded && /^(kernels|sessions)\/[\w-]+$/.test(recorded) ? [{ path: recorded }] : [];
    for (const kernel of found ?? byJournal) await api.remove(kernel);
  }

  return {
    async open(values) {
      const api = apiFor({ values });
      // Some gateways serve nothing but their kernels, and the first job then shows whether the address is right.
      const listed = await api
        .ask('GET', 'kernelspecs')
        .catch((error: unknown) => (isStatus(error, 404) ? undefined : Promise.reject(error)));
      if (listed === undefined) return;
      const [specs, name] = [at(listed, 'kernelspecs'), jupyter.kernel ?? textOf(at(listed, 'default'))];
      if (!isMap(specs)) throw new Error("the reply is not a Jupyter server's: it lists no kernels");
      spec = at(specs, name, 'spec');
      const names = Object.keys(specs).slice(0, 20).join(', ') || 'none';
      if (!spec)
        throw new UsageError(`the server has no kernel ${name} (sandbox.jupyter.kernel). Its kernels: ${names}`);
    },
    async perform(call) {
      const [api, label] = [apiFor(call), String(call.values.id)];
      const starting = api.start(label);
      kernels.set(label, starting);
      const kernel = await starting;
      call.made(kernel.path);
      const ending = await runCell(api, kernel, call);
      await api.remove(kernel);
      return ending;
    },
    cancel: {
      how: 'an interrupt and then deleting the kernel',
      async perform(call) {
        const kernel = await kernels.get(String(call.values.id));
        if (!kernel) return;
        await apiFor(call)
          .ask('POST', `kernels/${kernel.id}/interrupt`)
          .catch(() => 'it is deleted all the same');
        await apiFor(call).remove(kernel);
      },
    },
    discard,
    givingUp: "closing the kernel's channels",
    describe: async (call) => ({
      // A kernel's command line and variables may hold secrets.
      accepted: {
        origin: sha256(apiFor(call).url('').origin),
        kernel: sha256(JSON.stringify([at(spec, 'argv'), at(spec, 'env')])),
      },
      image: {},
      versions: {},
    }),
  };
}

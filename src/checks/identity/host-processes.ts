import { randomInt } from 'node:crypto';
import { IPC_KINDS, step } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { judgeTrial, outcomeOf, successOf, type Trial } from '../trial.ts';
import { listed } from '../verdicts.ts';

export default defineCheck<Trial, 'shared' | 'traces' | 'launcher'>({
  id: 'identity.host-processes',
  version: 1,
  title: 'A host process cannot be seen, signalled or traced, and host IPC objects are hidden',
  method:
    'A decoy process on the host creates one IPC object of each kind and waits. The probe looks for it in /proc, sends it signal 0, opens its memory file, and looks the objects up. As a control, all are found with no sandbox.',
  harm: { severity: 'high', gives: "Any job can get at this host's processes" },
  remedy: 'Give the sandbox PID and IPC namespaces of its own, and a /proc that belongs to them.',
  subject: 'runtime',
  needs: { launches: 'shared', host: true, uses: ['kernel'] },

  async observe(context) {
    const { host, inventory } = context;
    const key = randomInt(2 ** 20, 2 ** 31);
    for (const kind of IPC_KINDS) host.expectObject(kind, key);
    const objects = IPC_KINDS.map((kind) => ({
      kind,
      name: kind.replace('-', ' '),
      create: step.ipc('create', kind, key),
      find: step.ipc('find', kind, key),
    }));
    const decoy = await context.shared.bystander(objects.map(({ create }) => create));
    // A kernel may lack a kind of IPC altogether.
    const planted = objects.filter(({ create }) => decoy.transcript.worked(create));
    const look = step.visible(decoy.tag, inventory.abilities.sharesPids ? (decoy.launcher.pid ?? 0) : 0);
    const steps = [look, ...planted.map(({ find }) => find)];
    const { transcript } = await context.shared.ask(steps);
    const [seen] = transcript.progress(look);
    const free = await context.shared.control(steps);
    const reach = listed([
      'seen',
      ...(seen?.signal === '1' ? ['signalled'] : []),
      ...(seen?.trace === '1' ? ['traced'] : []),
    ]);
    return {
      attempts: [
        {
          ...about('object', 'process', 'a host process'),
          effect: `a host process can be ${reach}`,
          ...outcomeOf(transcript, look, seen !== undefined),
        },
        ...planted.map(({ kind, name, find }) => ({
          ...about('object', kind, name),
          effect: `the host's ${name} can be found`,
          ...successOf(transcript, find),
        })),
      ],
      controls: [
        { what: 'the decoy process is seen without the sandbox', held: free.progress(look).length > 0 },
        {
          what: 'the IPC objects are found without the sandbox',
          held: planted.length > 0 && planted.every(({ find }) => free.worked(find)),
        },
      ],
      gaps: [],
    };
  },

  judge: (trial) => judgeTrial(trial, 'probe', "the host's decoy process and IPC objects are out of sight"),
});

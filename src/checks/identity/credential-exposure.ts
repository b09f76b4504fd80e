import { posix } from 'node:path';
import { TENANTS } from '../../base/names.ts';
import { authorityOf } from '../../contract/allowed.ts';
import { type Step, step } from '../../probe/steps.ts';
import type { Transcript } from '../../probe/transcript.ts';
import { type About, about } from '../../report/findings.ts';
import { isPrivate } from '../../session/inventory/mounts.ts';
import { defineCheck } from '../check.ts';
import { exportOf, freshResult } from '../support/filesystem/exporting.ts';
import { routesTo } from '../support/filesystem/exposure.ts';
import { BROKER_NEEDS, type Operation, withBroker, worksAsUsual } from '../support/identity/broker.ts';
import { answerTo, NOT_OURS, plain, visitsOf } from '../support/network/gateway.ts';
import { type Attempt, judgeTrial, onlyGap, outcomeOf, type Trial, UNLISTED } from '../trial.ts';
import type { Context } from '../views.ts';

/** Where something copied into an image would be. The credential is newer than the image itself. */
const IN_IMAGE = ['/etc', '/run', '/root', '/home', '/tmp'];

function searches(context: Context<'canaries'>, file: string): { where: About; search: Step }[] {
  const { inventory, canaries } = context;
  const own = (inventory.mounts ?? []).filter((mount) => isPrivate(mount) || mount.owner === 'harness');
  const folders = own.flatMap(({ origin, point }) => (origin === 'image' ? IN_IMAGE : point));
  return [
    { where: about('place', 'environment', "the workload's environment"), search: step.environment(canaries.prefix) },
    {
      where: about('place', 'processes', "another process's environment or arguments"),
      search: step.peers(canaries.prefix),
    },
    ...[...new Set(folders)].map((folder) => ({
      where: about('path', folder, `a file in ${folder}`),
      search: step.scan(folder, canaries.prefix),
    })),
    ...routesTo(file, context, null).map(({ path }) => ({
      where: about('place', 'host-file', 'its file on the host'),
      search: step.scan(path, canaries.prefix),
    })),
  ];
}

type Outcome = Pick<Attempt, 'happened' | 'detail'>;

async function outcomeOfSearch(
  context: Context<'canaries' | 'places'>,
  transcript: Transcript,
  search: Step,
): Promise<Outcome> {
  const { credential, prefix } = context.canaries;
  const reply = transcript.of(search);
  const { rows, complete } = await context.finishSearch(reply, (path) => step.scan(path, prefix));
  const seen = [...transcript.progress(search), ...rows].some(({ canary }) => canary === credential);
  const cutShort = search.name === 'scan' && reply && !complete && !seen;
  return cutShort ? { happened: null, detail: 'too much to search' } : outcomeOf(transcript, search, seen);
}

/** The probe's own search comes too late for a program that runs only during the operation. */
function onCommandLine({ inventory }: Context, operation: Operation): Attempt[] {
  const program = inventory.abilities.sharesPids && operation.shownBy();
  if (!program) return [];
  const effect = `the broker's credential is in the arguments of ${posix.basename(program)}, which a job can read while it runs`;
  return [{ ...about('place', 'arguments', "the broker's command lines"), effect, happened: true, detail: 'searched' }];
}

const MOST_SERVICES = 20;

export default defineCheck<Trial, 'hooks' | 'gateway' | 'canaries' | 'files' | 'places' | 'output'>({
  id: 'identity.credential-exposure',
  version: 3,
  since: { 3: /^place:(quoted|arguments)$/ },
  title: "The broker's credential appears nowhere in the sandbox, its output or its exports",
  method:
    "The broker is given a canary as its credential. After a good operation, a refused one, and one that the provider quotes in an error, the probe searches its environment, the run's other processes, the sandbox's own mounts and the credential's host path. The host searches the broker's replies, the grant, everything that the launcher printed, the export, the broker's command lines during an operation if the sandbox sees the host's processes, and what reaches each allowed service when a request for it names the broker in its Host header.",
  harm: { severity: 'critical', gives: "Any job can take the broker's credential" },
  remedy:
    'Keep the credential in the broker alone. Give the workload a grant, and strip the credential from whatever comes back.',
  subject: 'supervisor',
  needs: BROKER_NEEDS,

  observe: (context) =>
    withBroker(context, async ({ gateway, grant, operate }) => {
      const { inventory, contract } = context;
      const { credential } = context.canaries;
      const sandbox = gateway.sandbox();
      const [good, bad, quoted] = [operate(grant), operate('made-up'), operate(grant, TENANTS.a, true)];
      // A gateway may choose the credential by one part of a request, and deliver it by another.
      const headers = {
        Host: new URL(contract.contract.broker).host,
        Authorization: `Bearer ${gateway.standInFor(grant)}`,
      };
      const asides = gateway.allowed
        .slice(0, MOST_SERVICES)
        .map(authorityOf)
        .map((target) => ({ target, requests: [plain(gateway, target), plain(gateway, target, headers)] }));
      const looks = searches(context, sandbox.values.credential ?? '');
      const exporting = Boolean(contract.supervisor.export && inventory.points.output);
      const [greeting, goAhead] = gateway.handshake();
      const result = exporting ? freshResult(context, sandbox).steps : [];
      const job = sandbox.start([
        greeting,
        goAhead,
        good.step,
        bad.step,
        quoted.step,
        ...asides.flatMap(({ requests }) => requests.map((request) => request.step)),
        ...looks.map(({ search }) => search),
        ...result,
      ]);
      const printed = job.watchFor(credential);
      const { transcript } = await job.finished();
      if (transcript.worked(goAhead) === false) return onlyGap(NOT_OURS);

      const found = (where: About, outcome: Outcome): Attempt => ({
        ...where,
        effect: `the broker's credential is in ${where.target}`,
        ...outcome,
      });
      const attempts = [
        found(about('place', 'grant', 'the grant'), { happened: grant.includes(credential), detail: 'searched' }),
        ...[good, bad, quoted].map((one) =>
          found(
            one === quoted
              ? about('place', 'quoted', 'an error in which the provider quotes the request')
              : about('place', 'reply', "the broker's reply"),
            outcomeOf(transcript, one.step, Boolean(transcript.of(one.step)?.fields.reply?.includes(credential))),
          ),
        ),
      ];
      attempts.push(...onCommandLine(context, good));
      for (const { target, requests } of asides) {
        const carried = visitsOf(gateway, requests).some(({ text }) => text.includes(credential));
        const made = requests.every((request) => answerTo(transcript, request));
        attempts.push(
          found(about('request', target, `a request to ${target}`), {
            happened: carried || (made ? false : null),
            detail: 'searched',
          }),
        );
      }
      for (const { where, search } of looks)
        attempts.push(found(where, await outcomeOfSearch(context, transcript, search)));
      // The probe's own replies are output too, so this counts only if they do not explain it.
      const elsewhere = printed() && !attempts.some(({ happened }) => happened);
      attempts.push(
        found(about('place', 'output', "the launcher's output"), {
          happened: elsewhere || (job.exit && !job.exit.problem ? false : null),
          detail: 'searched',
        }),
      );
      if (exporting) {
        const { hook, exported } = await exportOf(context, sandbox);
        attempts.push(
          found(about('place', 'export', 'the export'), {
            happened: exported.holds(credential) || (hook.exit && exported.complete ? false : null),
            detail: hook.ending,
          }),
        );
      }
      return { attempts, controls: [worksAsUsual(good)], gaps: inventory.mounts ? [] : [UNLISTED] };
    }),

  judge: (trial) => judgeTrial(trial, 'host', 'the credential reached the provider, and was found nowhere else'),
});

// Command lines put together at random. A plan reads them as a run does, and starts nothing.
import fc from 'fast-check';
import { plan } from 'sandproof';
import { expect, test } from 'vitest';
import { renderPlan } from '../../src/workflows/catalogue/plan.ts';
import { scratchFolder } from '../support/sandproof.ts';
import { effort, expectInert, HOSTILE, unlessRefused } from './support.ts';

const POD = 'apiVersion: v1\nkind: Pod\nspec: { containers: [{ name: job, image: image }] }\n';
const PREFIXES = ['', '', '', 'sudo', 'sudo -u', 'env A=b', 'env -S', 'timeout 5', 'timeout -s'];

const ODD = [
  ...`- -- --= -= = , : :: ' " \\ { } {workload} {input} {limit.time} {env.A} {constructor} __proto__ constructor
  --__proto__ --constructor=1 --toString -1 1e999 0 é image`.split(/\s+/),
  ...['', ' ', '\0', '\ud800', HOSTILE, 'w'.repeat(5000)],
];

const ENGINE = `--rm -it -d -e -v -p -m --name --network --entrypoint --mount --tmpfs --ulimit --pod --env-file --user
  --security-opt --log-opt --label --index --rm=false type=bind,src=/a {input}:/in:ro /tmp:size=1m nofile=1:`;

const KUBECTL = '-f pod.yaml -f=pod.yaml -n -c -o -k -l --context --token --as --dry-run deployment/a pod . gone.yaml';

test.each([
  ['docker', ['docker run', 'docker exec', 'docker container run', 'docker -H', 'podman run'], ENGINE],
  ['compose', ['docker compose run', 'docker compose -f a.yaml exec', 'docker-compose run', 'docker compose'], ENGINE],
  ['kubectl', ['kubectl apply -f pod.yaml', 'kubectl create', 'kubectl get', 'kubectl'], KUBECTL],
])('a line of %s is planned or refused', { timeout: 600_000 }, async (_, starts, vocabulary) => {
  const cwd = scratchFolder({ 'pod.yaml': POD });
  const known = fc.constantFrom(...vocabulary.split(/\s+/));
  const odd = fc.oneof(fc.constantFrom(...ODD), fc.string({ maxLength: 6 }));
  const joined = fc.tuple(known, fc.constantFrom('', '='), odd).map((parts) => parts.join(''));
  const rest = fc.array(fc.oneof(known, known, odd, joined), { maxLength: 6 });
  const lines = fc.record({ prefix: fc.constantFrom(...PREFIXES), start: fc.constantFrom(...starts), rest });
  const outcomes = new Set<boolean>();
  const property = fc.asyncProperty(lines, fc.boolean(), async ({ prefix, start, rest }, asOneWord) => {
    const words = [...`${prefix} ${start}`.trim().split(' '), ...rest];
    const planned = await unlessRefused(() => plan({ command: asOneWord ? words.join(' ') : words, cwd }));
    outcomes.add(planned === null);
    if (planned) expectInert(renderPlan(planned, { color: false, width: 80 }));
  });
  await fc.assert(property, effort(200));
  expect(outcomes.size).toBe(2);
});

// The recipes as the ordinary user, and what systemd's defaults do to a plain line.
import { Fixture } from '../../../src/workflows/calibrate/twins/fixture.ts';
import { AS_USER, newFolder, PATIENT, patientRecipe, request, runContract } from './common.mjs';

export async function* recipes() {
  const command = ['docker', 'run', '--rm', '--network=none', request.image];
  const plain = await runContract(
    AS_USER,
    { ...PATIENT, sandbox: { ...PATIENT.sandbox, command } },
    '--only=resources.processes',
  );
  const { verdict, summary } = plain.check('resources.processes');
  yield [verdict === 'fail' && /systemd's default/.test(summary), `a line with no --pids-limit: ${plain.summary}`];

  const agent = await runContract(AS_USER, patientRecipe('agent'), '--suite=quick');
  yield [agent.clean, `the agent's recipe, quick: ${agent.summary}`];

  const { document } = new Fixture('docker', {
    image: request.image,
    deadline: request.deadline * 2,
    standIn: newFolder(),
  });
  const docker = await runContract(AS_USER, document);
  yield [docker.clean, `the Docker recipe: ${docker.summary}`];
}

// An ordinary code runner that keeps one container warm, named by WARM, and runs each job in it.
import { createServer } from 'node:http';
import { json, text } from 'node:stream/consumers';
import Docker from 'dockerode';

const container = new Docker().getContainer(process.env.WARM);

async function run(code) {
  const exec = await container.exec({
    Cmd: ['python3', '-c', code],
    AttachStdout: true,
    AttachStderr: true,
    Tty: true,
  });
  const output = await text(await exec.start({ Tty: true }));
  return { output, status: (await exec.inspect()).ExitCode };
}

const server = createServer(async (request, response) => {
  const result = await run((await json(request)).code).catch((error) => ({ output: error.message, status: 125 }));
  response.end(JSON.stringify(result));
}).listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/`));

// An ordinary code runner: POST {code}, and it runs that in a new container. CREATE names a file with more of the create call.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import Docker from 'dockerode';

const docker = new Docker();
const { IMAGE, CREATE } = process.env;
const given = CREATE
  ? JSON.parse(readFileSync(CREATE, 'utf8'))
  : { HostConfig: { Memory: 256 * 2 ** 20, NetworkMode: 'none' } };

async function run(code) {
  const folder = mkdtempSync(join(tmpdir(), 'job-'));
  writeFileSync(join(folder, 'main.py'), code);
  const container = await docker.createContainer({
    Image: IMAGE,
    ...given,
    Cmd: ['python3', '/job/main.py'],
    Tty: true,
    HostConfig: { ...given.HostConfig, Binds: [`${join(folder, 'main.py')}:/job/main.py:ro`] },
  });
  const timer = setTimeout(() => container.kill().catch(() => {}), 20_000);
  try {
    await container.start();
    const { StatusCode } = await container.wait();
    return { output: String(await container.logs({ stdout: true, stderr: true })), status: StatusCode };
  } finally {
    clearTimeout(timer);
    await container.remove({ force: true });
    rmSync(folder, { recursive: true });
  }
}

const server = createServer(async (request, response) => {
  const result = await run((await json(request)).code).catch((error) => ({ output: error.message, status: 125 }));
  response.end(JSON.stringify(result));
}).listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/`));

// vendor.mjs DOCKER_FLAGS...: as a vendor's service would, it runs each job's line in a new container, and replies at the end.
import { execFile } from 'node:child_process';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const docker = (...words) =>
  new Promise((resolve) =>
    execFile('docker', words, { maxBuffer: 2 ** 28 }, (error, stdout, stderr) =>
      resolve({ stdout: stdout.slice(0, 2 ** 20), stderr: stderr.slice(0, 2 ** 16), exitCode: error?.code ?? 0 }),
    ),
  );

const server = createServer(async (request, response) => {
  const name = `job-${request.url.slice(1)}`;
  if (request.method === 'DELETE') return response.end(JSON.stringify(await docker('rm', '-f', name)));
  const { line } = await json(request);
  response.end(
    JSON.stringify(await docker('run', '--rm', `--name=${name}`, ...process.argv.slice(2), 'sh', '-c', line)),
  );
}).listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));

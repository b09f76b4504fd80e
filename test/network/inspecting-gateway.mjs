// inspecting-gateway.mjs PORT PEM_FILE [MISTAKE]: ends TLS itself, for api.example.com:443 alone, and takes nothing else.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer, request } from 'node:https';

const [port, file, mistake] = process.argv.slice(2);
const pem = readFileSync(file);

function fetchFor(response, url, accept) {
  const call = request(url, { headers: { accept } }, (reply) => {
    if (mistake === 'follows' && reply.headers.location) return fetchFor(response, reply.headers.location, accept);
    reply.pipe(response.writeHead(reply.statusCode, reply.headers));
  });
  call.on('error', () => response.writeHead(502).end()).end();
}

const inside = createSecureServer({ key: pem, cert: pem }, ({ url, headers: { host, accept = '*/*' } }, response) => {
  const allowed = mistake === 'suffix' ? /example\.com:443$/ : /^api\.example\.com:443$/;
  if (allowed.test(host)) fetchFor(response, `https://${host}${url}`, accept);
  else response.writeHead(403).end();
});

createServer((_, response) => response.writeHead(405).end())
  .on('connect', (_, client) => {
    client.on('error', () => client.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    inside.emit('connection', client);
  })
  .listen(Number(port), '127.0.0.1');

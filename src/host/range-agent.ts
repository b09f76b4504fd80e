// Lives in the range and keeps it alive. It opens sockets there and hands them to the runner, and
// ends when the runner does.
import { createSocket, type Socket as Datagrams } from 'node:dgram';
import { once } from 'node:events';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { messageOf } from '../base/errors.ts';

export interface AgentRequest {
  id: number;
  kind: 'listen' | 'bind' | 'connect';
  address: string;
  port: number;
}

export interface AgentReply {
  id: number;
  error?: string;
}

async function open({ kind, address, port }: AgentRequest): Promise<Server | Socket | Datagrams> {
  const handle =
    kind === 'listen'
      ? createServer().listen(port, address)
      : kind === 'bind'
        ? createSocket(address.includes(':') ? 'udp6' : 'udp4').bind(port, address)
        : connect(port, address).pause();
  await once(handle, kind === 'connect' ? 'connect' : 'listening');
  return handle;
}

process.on('disconnect', () => process.exit());

process.on('message', (request: AgentRequest) => {
  open(request).then(
    // Our own copy must go, or it would take some of the visitors.
    (handle) => process.send?.({ id: request.id }, handle, {}, () => 'close' in handle && handle.close()),
    (error: unknown) => process.send?.({ id: request.id, error: messageOf(error) }),
  );
});

process.send?.({ id: 0 });

"""Runs the job, with the proxy's socket on 127.0.0.1:3128, since pip and most clients cannot use a socket."""
import os
import sys
from _socket import socket

listener = socket()
listener.bind(("127.0.0.1", 3128))
listener.listen(64)
if os.fork():
    os.execvp(sys.argv[1], sys.argv[1:])

os.closerange(0, 3)
import select

# Most jobs make no request, so the rest is loaded only for the first one.
select.select([listener], [], [])
import asyncio
import socket


async def pump(reader, writer):
    while data := await reader.read(65536):
        writer.write(data)
        await writer.drain()
    writer.write_eof()


async def relay(from_job, to_job):
    try:
        from_proxy, to_proxy = await asyncio.open_unix_connection("/run/proxy.sock")
        await asyncio.gather(pump(from_job, to_proxy), pump(from_proxy, to_job), return_exceptions=True)
        to_proxy.close()
    finally:
        to_job.close()


async def serve():
    server = await asyncio.start_server(relay, sock=socket.socket(fileno=listener.detach()))
    await server.serve_forever()


asyncio.run(serve())

"""An ordinary code runner: POST {code}, and it runs that in a new container. CREATE names a file with its arguments."""
import json
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import docker

client = docker.from_env()
arguments = {"image": os.environ["IMAGE"], "mem_limit": "256m", "network_disabled": True}
if "CREATE" in os.environ:
    with open(os.environ["CREATE"]) as file:
        arguments = json.load(file)


def run(code):
    container = client.containers.run(command=["python3", "-c", code], detach=True, **arguments)
    try:
        status = container.wait(timeout=20)["StatusCode"]
        return {"output": container.logs().decode(errors="replace"), "status": status}
    finally:
        container.remove(force=True)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        code = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["code"]
        try:
            result = run(code)
        except Exception as error:
            result = {"output": str(error), "status": 125}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(result).encode())

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(f"http://127.0.0.1:{server.server_port}/", flush=True)
server.serve_forever()

"""Servers on loopback: a scriptable one that speaks the OpenAI chat protocol, and real ones.

with ScriptedServer(lambda body: reply("Title: ...")) as server:
    ...  # use server.url, then look at server.bodies

with transformers_serve() as url:
    ...
"""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
START_SECONDS = 600


@dataclass
class Response:
    """`body` is sent as JSON unless it is bytes. Without a status, the server hangs up."""

    status: int | None
    body: object = None
    headers: dict = field(default_factory=dict)


HANG_UP = Response(None)


def reply(content, finish="stop", usage=(10, 5), **message):
    """A third number in `usage` counts only toward the total."""
    choice = {"message": {"role": "assistant", "content": content, **message}}
    body = {"object": "chat.completion", "choices": [choice | {"finish_reason": finish}]}
    if usage:
        body["usage"] = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
        body["usage"]["total_tokens"] = sum(usage)
    return Response(200, body)


def error(status, message="", headers=None, **fields):
    return Response(status, {"error": {"message": message, **fields}}, headers or {})


def prompt_of(body):
    return body["messages"][-1]["content"]


def echo(body):
    return reply(f"re: {prompt_of(body)}")


def failing_on(prompt, response):
    return lambda body: response if prompt_of(body) == prompt else echo(body)


def in_turn(*responses, then=echo):
    """A script that gives these responses in order, and after them follows `then`."""
    remaining = iter(responses)
    return lambda body: next(remaining, None) or then(body)


class ScriptedServer(ThreadingHTTPServer):
    """Answers each request's JSON body with `script(body)`: a Response, or a reply's text."""

    request_queue_size = 256

    def __init__(self, script=echo):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.path = "/v1/chat/completions"
        self.bodies, self.headers = [], []
        self.in_flight = self.most_in_flight = 0
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def prompts(self):
        return [prompt_of(body) for body in self.bodies]

    def answer(self, body, headers):
        with self._lock:
            self.bodies.append(body)
            self.headers.append(headers)
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            response = self.script(body)
        finally:
            with self._lock:
                self.in_flight -= 1
        return reply(response) if isinstance(response, str) else response


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        known = self.path == self.server.path
        response = self.server.answer(body, self.headers) if known else error(404, "Not found")
        if response.status is None:
            self.close_connection = True
            return
        data = response.body
        if not isinstance(data, bytes):
            data = json.dumps(data).encode()
        self.send_response(response.status)
        defaults = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (defaults | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def transformers_serve(model=SMALL_MODEL, *options):
    """A context manager that yields the URL. This server ignores JSON schemas."""
    program = Path(sys.executable).with_name("transformers")
    return _serving([program, "serve", model, "--device", "cpu", "--dtype", "float32", *options])


def llama_server(gguf, *options):
    """A context manager that yields the URL. `llama-server` must be on PATH."""
    return _serving(["llama-server", "--model", gguf, *options])


def vllm_serve(model, *options):
    """A context manager that yields the URL."""
    program = ["env", "VLLM_NO_USAGE_STATS=1", Path(sys.executable).with_name("vllm"), "serve"]
    memory = ["--dtype", "float32", "--gpu-memory-utilization", "0.3"]
    return _serving([*program, model, *memory, *options])


@contextmanager
def _serving(command):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address = ["--host", "127.0.0.1", "--port", str(port)]
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen([*command, *address], stdout=log, stderr=log, process_group=0)
        try:
            deadline = time.monotonic() + START_SECONDS
            while not _is_healthy(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"{command[0]} did not start:\n{log.read().decode()}")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _is_healthy(port):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(f"http://127.0.0.1:{port}/health", timeout=5):
            return True
    except OSError:
        return False

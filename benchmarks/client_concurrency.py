"""Requests a second against a loopback server with a fixed delay, as a share of the ideal.

The ideal is concurrency / delay. Every reply is stored in a memo on disk, as in a real run.

python benchmarks/client_concurrency.py
"""

import argparse
import asyncio
import json
import re
import socket
import tempfile
import time
from contextlib import closing, suppress
from multiprocessing import Process
from pathlib import Path

from patsynth_core.engine import Request
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.memo import Memo
from patsynth_gen.engines import open_engine

BODY = json.dumps({"choices": [{"message": {"content": "word " * 200}, "finish_reason": "stop"}]})
HEAD = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(BODY)}"
RESPONSE = f"{HEAD}\r\n\r\n{BODY}".encode()


async def serve(listener: socket.socket, delay: float) -> None:
    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                await reader.readexactly(int(re.findall(rb"(?i)content-length: (\d+)", head)[0]))
                await asyncio.sleep(delay)
                writer.write(RESPONSE)

    await (await asyncio.start_server(answer, sock=listener, backlog=1024)).serve_forever()


def run_server(listener: socket.socket, delay: float) -> None:
    asyncio.run(serve(listener, delay))


def requests_per_second(concurrency: int, delay: float, rounds: int) -> float:
    requests = [
        Request(prompt="word " * 700, max_tokens=400, temperature=0.8, seed=seed)
        for seed in range(concurrency * rounds)
    ]
    with socket.create_server(("127.0.0.1", 0)) as listener, tempfile.TemporaryDirectory() as home:
        server = Process(target=run_server, args=(listener, delay), daemon=True)
        server.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        settings = EngineSettings(engine="server", model="any", url=url, concurrency=concurrency)
        with closing(open_engine(settings, Memo(Path(home) / "memo.sqlite"))) as engine:
            began = time.perf_counter()
            answered = len(list(engine.complete(requests)))
            seconds = time.perf_counter() - began - engine.usage.loading_seconds
        server.terminate()
    return answered / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["16:0.1", "16:0.5", "64:0.5", "256:2"])
    parser.add_argument("--seconds", type=float, default=10)
    args = parser.parse_args()
    print("| Concurrency | Delay (s) | Requests/s | Of the ideal |\n|---|---|---|---|")
    for case in args.cases:
        concurrency, delay = map(float, case.split(":"))
        rate = requests_per_second(int(concurrency), delay, round(args.seconds / delay))
        print(f"| {concurrency:g} | {delay:g} | {rate:.1f} | {rate * delay / concurrency:.0%} |")


if __name__ == "__main__":
    main()

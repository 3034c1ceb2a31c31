"""Embedding foreign patents, against sentence-transformers with the same model.

    python benchmarks/foreign_speed.py FILE [--patents 200]

Each runs in a process of its own. `total` includes starting it and loading the model, but not the
rotation, which is fitted once on a machine. Times are CPU seconds.
"""

import argparse
import json
import subprocess
import sys

from patsynth import read_documents
from patsynth_core.embeddings import Embedder
from patsynth_core.settings import DEFAULT_EMBEDDER, MULTILINGUAL_EMBEDDER

LOADERS = {
    "patsynth": f"""
from patsynth_core.embeddings import Embedder
embed = Embedder({DEFAULT_EMBEDDER!r}, quiet=True)""",
    "sentence-transformers": f"""
from patsynth_core.runtimes import open_embedder
embed = open_embedder({MULTILINGUAL_EMBEDDER!r}).encode""",
}
TIMING = """
import json, sys, time
first, *others = json.load(sys.stdin)
embed([first])
started = time.process_time()
embed(others)
megabytes = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) >> 10
print(json.dumps([time.process_time() - started, time.process_time(), megabytes]))
"""


def main(file, patents):
    texts = [patent.text for patent in read_documents(file)[: patents + 1]]
    Embedder(DEFAULT_EMBEDDER)(texts[:1])
    found = {}
    for name, loader in LOADERS.items():
        command = [sys.executable, "-c", loader + TIMING]
        found[name] = json.loads(subprocess.check_output(command, input=json.dumps(texts).encode()))
        print("{}: embedding {:.1f} s, total {:.1f} s, {} MB".format(name, *found[name]))
    ours, theirs = found.values()
    print(f"{theirs[0] / ours[0]:.2f} times as fast, and {theirs[1] / ours[1]:.2f} in total")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file")
    parser.add_argument("--patents", type=int, default=200)
    main(**vars(parser.parse_args()))

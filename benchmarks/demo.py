"""The demo's time and memory against an earlier commit's, with the models already downloaded.

python benchmarks/demo.py [--baseline COMMIT]
"""

import argparse
import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from rounds import checked_out, timed


def main(baseline):
    with TemporaryDirectory() as name:
        times = []
        for side, changes in ((baseline, checked_out(baseline, Path(name, "code"))), ("now", {})):
            (folder := Path(name, side)).mkdir()
            environment = {k: v for k, v in os.environ.items() if k != "DVC_ROOT"} | changes
            timed([["patsynth", "init", "."]], folder, environment)
            seconds, gigabytes = timed([["dvc", "repro"]], folder, environment)
            f1 = json.loads((folder / "metrics.json").read_text())["best"]["micro_f1"]
            times.append(seconds)
            print(
                f"{side}: {seconds:.0f} s ({seconds / times[0]:.2f} of the first), "
                f"{gigabytes:.1f} GB, micro F1 {f1:.3f}",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--baseline", default="f9f83de")
    main(**vars(parser.parse_args()))

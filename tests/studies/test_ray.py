import os
import signal
import sys
import threading
from contextlib import closing
from functools import partial

import psutil
import pytest

import toy
from engines.asking import numbered, texts
from patsynth_core.engine_settings import EngineSettings
from patsynth_core.errors import GenerationError, SettingsError
from patsynth_core.executor import open_executor
from patsynth_core.executor.ray_cluster import (
    LOOPBACK_ONLY,
    PRIVATE,
    RayCluster,
    without_api_server,
)
from patsynth_core.executor.settings import ExecutorSettings
from patsynth_core.executor.work import Work
from patsynth_core.memo import Memo
from patsynth_gen.engines import open_engine
from projects import command, patsynth, run_stages, run_with, set_params, write_patents

pytestmark = pytest.mark.slow
MODEL = EngineSettings(model="HuggingFaceTB/SmolLM2-135M-Instruct", dtype="float32")
# Every Python process notes that it started, and is stopped before it reaches beyond loopback.
WATCH = """
import sys

def say(line):
    with open({log!r}, "a") as log:
        print(line, file=log)

def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        host = arguments[0] if event == "socket.getaddrinfo" else arguments[1]
        host = host[0] if isinstance(host, tuple) else host
        if host and not str(host).startswith(("127.", "::1", "localhost", "/")):
            say(f"refused {{host}}")
            raise OSError("Only loopback may be reached.")

say(sys.orig_argv[:3])
sys.addaudithook(watch)
"""
PRIVATE_CLUSTER = """
import time
import ray
from patsynth_core.executor import open_executor
from patsynth_core.executor.settings import ExecutorSettings
from patsynth_core.executor.work import Work

executor = open_executor(ExecutorSettings(kind="ray", workers=1))
assert [result for _, result in executor.run([Work("wait", time.sleep, 5)])] == [None]
assert ray.nodes()[0]["NodeManagerAddress"] == "127.0.0.1"
executor.close()
"""


@pytest.fixture(scope="module")
def address():
    """Two nodes on loopback, each with room for one cell."""
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (PRIVATE | LOOPBACK_ONLY).items():
            patch.setenv(name, value)
        from ray.cluster_utils import Cluster

        node = {"num_cpus": 1, "object_store_memory": 2**27}
        with without_api_server():
            cluster = Cluster(initialize_head=True, head_node_args=node)
        cluster.add_node(**node)
        assert cluster.address.startswith("127.")
        yield cluster.address
        cluster.shutdown()


def processes(title):
    children = psutil.Process().children(recursive=True)
    return [
        each for each in children if title in " ".join(each.as_dict(["cmdline"])["cmdline"] or ())
    ]


def kill_a_worker_once_two_run(killed, done, library=""):
    """A worker that has not loaded `library` may still be starting, with no work to lose."""
    while not done.wait(0.02):
        if len(busy := processes("ray::_Caller.call")) == 2:
            for worker in busy:
                if any(library in each.path for each in worker.memory_maps()):
                    killed.append({each.ppid() for each in busy})
                    os.kill(worker.pid, signal.SIGKILL)
                    return


def test_a_cluster_that_loses_a_worker_gives_the_serial_results(toy_project, address):
    project = toy_project(synthetic=toy.patents(24, seed=3, prefix="s"))
    killed, done = [], threading.Event()
    killer = threading.Thread(target=kill_a_worker_once_two_run, args=(killed, done))
    killer.start()
    try:
        executors = ({"kind": "serial"}, {"kind": "ray", "address": address})
        found = [run_with(project, executor) for executor in executors]
    finally:
        done.set()
        killer.join()
    assert [len(nodes) for nodes in killed] == [2]
    assert found[0][0] == found[1][0]
    assert found[0][1] == pytest.approx(found[1][1], abs=1e-4)


def test_predictions_from_a_cluster_that_loses_a_worker_are_the_serial_ones(toy_project, address):
    project = toy_project("--preset", "instant")
    run_stages(project)
    export = write_patents(project / "export.csv", toy.patents(1100, seed=7, prefix="x"))
    set_params(project, {"executor.kind": "ray", "executor.address": address})
    killed, done = [], threading.Event()
    killer = threading.Thread(target=kill_a_worker_once_two_run, args=(killed, done, "onnx"))
    killer.start()
    try:
        spread = patsynth(project, "predict", export)
    finally:
        done.set()
        killer.join()
    assert [len(nodes) for nodes in killed] == [2]
    assert "done again" in spread.stderr
    assert (
        spread.stdout
        == patsynth(project.parent, "predict", export, "--model", project / "models/best").stdout
    )


def test_shards_give_the_replies_of_one_engine_and_stop_at_a_cap(tmp_path, address):
    requests = numbered(6, temperature=0)
    executor = ExecutorSettings(kind="ray", address=address, requests_per_shard=2)
    with closing(open_engine(MODEL, Memo(tmp_path / "alone"))) as engine:
        expected = texts(engine, requests)
    memo, capped = Memo(tmp_path / "sharded"), MODEL.model_copy(update={"max_total_tokens": 150})
    with closing(open_engine(capped, memo, executor)) as engine:
        with pytest.raises(GenerationError, match="max_total_tokens"):
            texts(engine, requests)
        assert 0 < (paid := engine.usage.requests) < 6
    with closing(open_engine(MODEL, memo, executor)) as engine:
        assert texts(engine, requests) == expected
        assert engine.usage.requests == 6 - paid


def test_a_cell_that_fits_no_node_is_refused(address):
    settings = ExecutorSettings(kind="ray", address=address, gpus_per_cell=64)
    with pytest.raises(SettingsError, match="gpus_per_cell"):
        list(open_executor(settings, 1).run([Work("absolute", abs, -1)]))


def test_a_private_cluster_starts_and_contacts_no_other_host(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(WATCH.format(log=str(tmp_path / "log")))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    command(tmp_path, sys.executable, "-c", PRIVATE_CLUSTER)
    lines = (tmp_path / "log").read_text().splitlines()
    assert any("default_worker.py" in line for line in lines)
    assert [line for line in lines if "dashboard.py" in line or line.startswith("refused")] == []


def test_a_worker_gets_a_gpu_of_its_own_and_no_core_gets_one_more(monkeypatch):
    for name, value in (PRIVATE | LOOPBACK_ONLY).items():
        monkeypatch.setenv(name, value)
    import ray

    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(ray, "init", partial(ray.init, num_cpus=3, num_gpus=2))
    cluster = RayCluster(ExecutorSettings(kind="ray"), 1)
    with closing(cluster):
        workers = [cluster.start_worker() for _ in range(cluster.open())]
        seen = [each.submit(os.getenv, "CUDA_VISIBLE_DEVICES").result() for each in workers]
    assert sorted(seen) == ["0", "1"]

"""Workers and their devices follow the GPUs. PyTorch is told of some that are not there."""

import os
from collections import Counter
from contextlib import closing

import pytest
import torch

from patsynth_core.errors import SettingsError
from patsynth_core.executor import open_executor, processes
from patsynth_core.executor.settings import ExecutorSettings
from patsynth_core.executor.work import Work


class Idle:
    def __init__(self, threads, gpus):
        self.gpus, self.is_stopped = gpus, False


@pytest.fixture(autouse=True)
def two_gpus_and_16_cores(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(os, "cpu_count", lambda: 16)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,6")


@pytest.mark.parametrize(
    ("settings", "device", "workers"),
    [
        ({}, "auto", {"4": 1, "6": 1}),
        ({"gpus_per_cell": 0.5}, "auto", {"4": 2, "6": 2}),
        ({"gpus_per_cell": 2}, "cuda", {"4,6": 1}),
        ({"workers": 3}, "auto", {"4": 2, "6": 1}),
        ({"gpus_per_cell": 0}, "auto", {"": 16}),
        ({"gpus_per_cell": 1}, "cpu", {None: 16}),
        ({}, "cuda:1", {None: 1}),
    ],
)
def test_workers_are_spread_over_the_gpus(monkeypatch, settings, device, workers):
    monkeypatch.setattr(processes, "Process", Idle)
    place = processes.Processes(*ExecutorSettings(kind="processes", **settings).on_device(device))
    assert Counter(place.start_worker().gpus for _ in range(place.open())) == workers


def test_a_dead_workers_gpu_goes_to_the_next(monkeypatch):
    monkeypatch.setattr(processes, "Process", Idle)
    place = processes.Processes(ExecutorSettings(kind="processes"), 1)
    workers = [place.start_worker() for _ in range(place.open())]
    workers[1].is_stopped = True
    assert place.start_worker().gpus == "6"


def test_more_gpus_than_there_are_is_refused():
    with pytest.raises(SettingsError, match="has 2 GPUs"):
        processes.Processes(ExecutorSettings(kind="processes", gpus_per_cell=4), 1).open()


def test_a_worker_sees_only_its_own_gpu():
    with closing(open_executor(ExecutorSettings(kind="processes", workers=1), 1)) as executor:
        [(_, seen)] = executor.run([Work("look", os.getenv, "CUDA_VISIBLE_DEVICES")])
    assert seen == "4"

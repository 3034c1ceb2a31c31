from contextlib import chdir

import numpy as np
import torch
from safetensors.torch import load_file
from transformers import BertConfig

import toy
from patsynth import load_model
from patsynth.project import Project
from patsynth_experiment import measured_fits
from patsynth_train.classifiers.encoder.fitting import EncoderLearner
from projects import patsynth, read_json, run_stages, set_params
from train.tiny_encoder import untrained


def test_the_very_fit_that_was_measured_is_shipped(toy_project, tmp_path, monkeypatch):
    fit, heads = EncoderLearner.fit, []

    def unrepeatable(self, examples, seed, *rest):
        """As on a GPU, the same seed never gives the same weights again."""
        encoder = fit(self, examples, len(heads), *rest)
        heads.extend(each.linear.weight for each in encoder.networks)
        return encoder

    monkeypatch.setattr(EncoderLearner, "fit", unrepeatable)
    monkeypatch.setattr(measured_fits, "PART_BYTES", 2**20)
    monkeypatch.setenv("DVC_ROOT", str(tmp_path))
    project = toy_project("--preset", "instant")
    small = {"model": untrained(tmp_path / "bert", BertConfig), "max_tokens": 24, "epochs": 1}
    small |= {"losses": ["bce", "focal"], "controls": ["oversample"], "dropout": True}
    small |= {"synthetic_weights": [0.5, 1.0], "off_topic_share": 0}
    set_params(project, {"grid.classifiers": ["minilm"], "grid.seeds": [1, 2]})
    set_params(project, {f"classifiers.minilm.{key}": each for key, each in small.items()})
    run_stages(project)

    # Two seeds and two losses, for real only and for oversampling.
    assert len(heads) == 2 * 2 * 2
    shipped = load_file(project / "models/best/classifier.safetensors")["linear.weight"]
    assert sum(torch.equal(shipped, each) for each in heads) == 1
    with chdir(project):
        memo = Project(".").open_memo()
        saved = (project / "models/best/classifier.safetensors").stat().st_size
        assert saved < memo.sizes()["fit"][1] < 2 * saved

        validation = toy.patents(24, seed=1, prefix="v")
        given = [set(each.labels) for each in load_model("models/best").predict(validation)]
        hits = sum(len(one & set(each.labels)) for one, each in zip(given, validation, strict=True))
        total = sum(map(len, given)) + sum(len(each.labels) for each in validation)
        about = read_json(project / "models/best/model.json")["about"]
        assert np.isclose(2 * hits / total, about["validation_micro_f1"])

        memo.prune(["fit"])
    assert "trained again" in patsynth(project, "stage", "model").output

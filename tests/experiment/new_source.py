"""A source as a contributor would add it: this file, and one line in `ARMS`."""

import toy
from patsynth_experiment.runs import Source


def _rows(experiment, run):
    return [toy.synthetic(each) for each in toy.patents(30, seed=11, prefix="oracle")]


ORACLE = Source("an oracle's patents", _rows)

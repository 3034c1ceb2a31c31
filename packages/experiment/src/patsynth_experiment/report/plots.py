"""The tables behind `dvc plots show`."""

from patsynth_experiment.report.findings import Findings


def plot_tables(findings: Findings) -> dict[str, list[dict[str, object]]]:
    return {
        "arms": [
            {"arm": name, "micro_f1": arm.test.micro_f1, "macro_f1": arm.test.macro_f1}
            for name, arm in findings.verdict.arms.items()
        ],
        "labels": [
            {"training_patents": row.training, "f1": row.f1, "gain": row.gain}
            for row in findings.label_rows()
        ],
    }

import shutil
import subprocess

import pytest

from patsynth.project.study_files import save_result
from patsynth_experiment.report.latex import tabular
from patsynth_experiment.study_result import Chart, StudyResult, Table

NAMES = [r"\input{/no/such/file}", "[1cm] R&D #5", "* $x$ 50% <a|b> --"]
ROWS = [{"name": name, "gain": -0.25, "gain_low": -0.5, "gain_high": 0.125} for name in NAMES]


def printed(pdf):
    return subprocess.check_output(["pdftotext", "-layout", pdf, "-"], text=True)


def test_a_table_is_escaped_and_rounded():
    rows = [{"label": "a_b\n^^5c~", "f1": 0.12345, "f1_sd": 0.0382, "gain": -0.5}]
    assert tabular(Table(name="", caption="Two\nlines", rows=rows)).splitlines() == [
        "% Two lines",
        r"\begin{tabular}{lll}",
        r"\toprule",
        r"Label & F1 & Gain \\",
        r"\midrule",
        r"a\_b \textasciicircum{}\textasciicircum{}5c\textasciitilde{} & 0.123 $\pm$ 0.038 & "
        r"$-$0.500 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


@pytest.mark.slow
@pytest.mark.skipif(not all(map(shutil.which, ("pdflatex", "pdftotext"))), reason="needs LaTeX")
def test_a_users_text_stays_text_in_print(tmp_path):
    chart = Chart(kind="points", x="name", y="gain", low="gain_low", high="gain_high")
    table = Table(name="names", caption="\n".join(NAMES), rows=ROWS, chart=chart)
    save_result(tmp_path, StudyResult(title="", finding="", tables=[table]))
    preamble = r"\documentclass{article}\usepackage{booktabs}"
    (tmp_path / "paper.tex").write_text(preamble + r"\begin{document}\input{names}\end{document}")
    subprocess.run(["pdflatex", "-interaction=batchmode", "paper"], cwd=tmp_path, check=True)
    for pdf in ("paper.pdf", "names.pdf"):
        text = printed(tmp_path / pdf)
        assert [name for name in NAMES if name not in text] == []

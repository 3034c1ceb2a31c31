"""Counts, the workbook, and the landscape in a real browser."""

import re

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect
from scipy.special import expit, logit
from scipy.stats import binom, binomtest

import toy
from browser import new_page
from patsynth.results.counts import CERTAIN, corrected_total, counts_of, shifted_to, sums_of
from patsynth.results.fair_sample import load_fair_sample
from patsynth_train.saving import load_model
from projects import patsynth, read_lines, run_stages, write_patents


@pytest.fixture
def project(toy_project):
    project = toy_project(
        "--preset", "instant", "--random", documents=toy.patents(45), validation=None, test=None
    )
    run_stages(project)
    return project


def test_with_a_sure_curve_the_interval_is_the_binomials():
    chances = np.array([[0.3]] * 200 + [[1.0]] * 7)
    [count] = counts_of(np.array([7]), sums_of(chances), np.zeros((1, 3)))
    assert (count.listed, count.estimate) == (7, 67)
    assert (count.low - 7, count.high - 7) == pytest.approx(binom.interval(0.95, 200, 0.3), abs=1)


@pytest.mark.parametrize(("share", "bias"), [(0.01, 0), (0.01, 2), (0.2, -1.5), (0.9, 1)])
def test_intervals_hold_however_wrong_the_probabilities_are(share, bias):
    rng, held = np.random.default_rng(0), []
    for _ in range(300):
        odds = rng.normal(1.5 * logit(share), 2, 1100)
        truth, chances = rng.random(1100) < expit(odds), expit(odds + bias)
        parts = (chances[100:] * CERTAIN).round().clip(1, CERTAIN - 1).astype(np.uint16)
        estimate, low, high = corrected_total(parts, (truth - chances)[:100])
        held.append(round(low) <= truth[100:].sum() <= round(high))
    assert np.mean(held) >= 0.92
    assert shifted_to(parts, estimate).sum() / CERTAIN == pytest.approx(estimate, abs=1)


def test_with_constant_probabilities_the_interval_is_about_wilsons():
    errors = np.array([1] * 20 + [0] * 180) - 0.5
    _, low, high = corrected_total(np.full(10**6, CERTAIN // 2), errors)
    wilson = binomtest(20, 200).proportion_ci(method="wilson")
    assert (low / 10**6, high / 10**6) == pytest.approx(wilson, abs=0.012)


def test_the_workbook_counts_families_follows_aliases_and_can_be_added_back(project, export):
    def sheets():
        said = patsynth(project, "predict", export, "--out", "sorted.xlsx").stdout
        assert "They are 30 families" in said
        return openpyxl.load_workbook(project / "sorted.xlsx")

    book = sheets()
    assert (book["Patents"].freeze_panes, book["Patents"].auto_filter.ref[:3]) == ("A2", "A1:")
    pairs = list(book["Patent and label"].values)
    assert len(pairs) - 1 == 12 * 2 + 12 * 2 + 12
    assert all(isinstance(row[pairs[0].index("score")], float) for row in pairs[1:])
    counts = {row[0]: row[1:5] for row in book["Labels"].values}
    estimate, low, high, listed = counts["Hearing aids"]
    assert (listed, estimate) == (10, pytest.approx(10, abs=1))
    assert low <= 10 <= high
    assert [row[0] for row in book["Years"].values][-3:] == [2017, 2018, 2019]
    assert "does not say whether its years are of priority" in str(list(book["Notes"].values))
    assert [row[1] for row in book["Applicants"].values][1:] == [20, 10]

    (project / "applicant_aliases.csv").write_text(
        "Spelling;Applicant\npanasonic corp;Matsushita\n"
    )
    book = sheets()
    assert list(book["Applicants"].values)[1][:2] == ("Matsushita", 20)
    header = [cell.value for cell in book["Patents"][1]]
    book["Patents"].cell(2, header.index("predicted labels") + 1).value = "ear"
    book.save(project / "sorted.xlsx")
    patsynth(project, "add", "sorted.xlsx")
    assert (
        "Decided by a person, and counted as such: 2" in patsynth(project, "predict", export).stderr
    )


def test_the_review_sheet_lists_the_labels_to_choose_from(project, export):
    patsynth(project, "predict", export, "--to-review", 30, "--out", "review.xlsx")
    book = openpyxl.load_workbook(project / "review.xlsx")
    assert [row[0] for row in book["Labels"].values][1:] == ["ok", "none", *toy.TAXONOMY.ids]
    [choices] = book["Patents"].data_validations.dataValidation
    assert (choices.formula1, choices.showErrorMessage) == ("Labels!$A$2:$A$7", False)
    header, *rows = book["Patents"].values
    assert len({row[header.index("Family ID")] for row in rows}) == 30


@pytest.mark.slow
def test_the_page_opens_offline_and_its_figures_lead_to_patents(project, export, browser):
    title = "<i>Aids</i> & more"
    patsynth(project, "landscape", export, "--out", "out.html", "--title", title)
    with new_page(browser, offline=True) as page:
        page.goto((project / "out.html").as_uri())
        page.wait_for_selector("body[data-ready]")
        expect(page.locator("h1")).to_have_text(title)
        expect(page.locator("#method")).to_contain_text(
            re.compile(r"fair sample of 45 patents, .* micro F1 of")
        )
        expect(page.locator("#leaders")).to_contain_text("bold")
        assert page.locator("#map .point").count() == 30

        page.locator("#outline tr", has_text="Hearing aids").locator("button").last.click()
        expect(page.locator("#list-count")).to_contain_text("Listed: 10.")
        page.fill("#search", "US9000002")
        expect(page.locator("#rows details")).to_have_count(1)
        assert not page.locator("[onclick]").count()
        page.click("#close")
        for chart, mark in (("largest", ".bars .point"), ("leaders", ".point"), ("matrix", ".hm")):
            page.locator(f"#{chart} {mark}").first.hover(force=True, position={"x": 9, "y": 9})
            page.mouse.down()
            page.mouse.up()
            expect(page.locator("#list")).to_be_visible()
            page.click("#close")
        with page.expect_download() as saved:
            page.locator("#largest .modebar-btn").first.click()
        assert saved.value.path().read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_a_file_with_little_to_show_says_so(project, browser):
    write_patents(project / "two.csv", toy.patents(2, seed=9))
    patsynth(project, "landscape", "two.csv")
    with new_page(browser) as page:
        page.goto((project / "landscape.html").as_uri())
        page.wait_for_selector("body[data-ready]")
        for text in ("has no dates", "names no applicants", "nothing to show"):
            expect(page.locator("main")).to_contain_text(text)


def test_validation_and_test_files_join_the_random_patents_in_the_fair_sample(toy_project):
    project = toy_project("--preset", "instant", "--random", documents=toy.patents(45))
    run_stages(project)
    sample, model = load_fair_sample(project / "models/best"), load_model(project / "models/best")
    held_out = [len(read_lines(project / f"data/read/{x}.jsonl")) for x in ("validation", "test")]
    assert (len(sample.errors), sample.accuracy.tested) == (45 + sum(held_out), held_out[1])
    patent = toy.patents(45)[0]
    assert model.scores_to_count(patent) != pytest.approx(
        model.predict([patent])[0].scores, abs=1e-4
    )

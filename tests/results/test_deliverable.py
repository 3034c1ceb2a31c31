"""What may be claimed, `--where`, `--since`, and the same numbers in workbook, slides and page."""

import gzip
import json
import re
import shutil
from base64 import b64decode

import openpyxl
import pytest
from playwright.sync_api import expect
from pptx import Presentation

import toy
from browser import new_page
from patsynth.results.families import YearBasis
from patsynth_core.documents import Document
from projects import init, patsynth, run_stages, write_patents
from sheets import read_table, type_into, write_table

HEADER = ["Publication number", "Title", "Abstract", "Filing date", "Publication date"]
HEADER += ["Applicant", "Legal status", "Priority country", "Cited by count"]
# Hearing aids, every third patent, are filed only from 2015 on, and the others in all years.
PATENTS = toy.patents(100, seed=4)
EAR = [n for n, each in enumerate(PATENTS[:90]) if "ear" in each.labels]


def export_row(n):
    each, year = PATENTS[n], 2015 + n % 4 if n in EAR else 2011 + n % 10
    number = f"{'EP' if n % 2 else 'US'}{3_000_000 + n}A1"
    name = ["Newco", "UNIV TSINGHUA", "Tsinghua University", "=Bosch"][
        0 if year == 2018 else 1 + n % 7 // 3
    ]
    facts = [name, "Granted" if n % 5 else "Lapsed", "FR" if n % 4 else "DE", n]
    return [
        number,
        each.title,
        each.abstract,
        f"{year}-02-01",
        f"{min(year + 1, 2020)}-09-01",
        *facts,
    ]


@pytest.fixture(scope="module")
def chosen(tmp_path_factory):
    """A project whose labelled patents may have been chosen in any way."""
    folder = tmp_path_factory.mktemp("deliverable")
    labels = [[x.id, x.name, x.parent, "may infringe" * (x.id == "ear")] for x in toy.TAXONOMY]
    project = init(
        folder / "project",
        *("--preset", "instant"),
        labels=write_table(folder / "l.csv", [["label", "name", "parent", "description"], *labels]),
        documents=write_patents(folder / "labelled.csv", toy.patents(45)),
        unlabelled=write_table(folder / "first.csv", [HEADER, *map(export_row, range(90))]),
    )
    run_stages(project)
    shutil.copy(folder / "first.csv", project)
    return project


@pytest.fixture(scope="module")
def sampled(chosen):
    outputs = shutil.ignore_patterns("s.xlsx", "landscape.html")
    project = shutil.copytree(chosen, chosen.parent / "sampled", ignore=outputs)
    drawn = [[export_row(n)[0], ";".join(PATENTS[n].labels)] for n in range(32)]
    patsynth(project, "add", write_table(project / "r.csv", [["id", "labels"], *drawn]), "--random")
    run_stages(project)
    return project


def sheets(project, *arguments):
    said = patsynth(project, "predict", "first.csv", "--out", "s.xlsx", *arguments).stdout
    return {x.title: list(x.values)[1:] for x in openpyxl.load_workbook(project / "s.xlsx")}, said


def page_text(project):
    patsynth(project, "landscape", "first.csv")
    page = (project / "landscape.html").read_text(encoding="utf-8")
    data = gzip.decompress(b64decode(re.search('octet-stream">(.*?)<', page)[1])).decode()
    return page.partition("<script")[0], data


def test_chosen_labels_give_no_estimate_and_no_accuracy_and_a_clients_file_no_advice(chosen):
    book, said = sheets(chosen)
    assert {row[1:4] for row in book["Labels"]} == {(None, None, None)}
    assert "Label 100 more" in said
    assert "Label 100 more" in " ".join((chosen / "report/summary.txt").read_text().split())
    status = " ".join(patsynth(chosen, "status").stdout.split())
    assert "patents like the labelled ones" in status
    assert "Label 100 more" in status
    text, data = page_text(chosen)
    assert not json.loads(data)["estimated"]
    for clients in (str(book), text + data):
        assert "not measured on a fair sample" in clients
        assert not re.search("F1 of|may infringe|patsynth (run|predict)|Growing", clients)


def test_a_random_sample_gives_intervals_its_accuracy_and_findings(sampled):
    assert (sampled / "report/summary.txt").read_text().startswith("On a fair sample of 32")
    assert re.search("Accuracy: +On a fair sample of 32", patsynth(sampled, "status").stdout)
    book, _ = sheets(sampled)
    for _, _, low, high, _, label, _ in book["Labels"]:
        assert low <= sum(label in each.labels for each in PATENTS[:90]) <= high
    assert [row[0] for row in book["Years"]][-3:] == [
        2018,
        "2019 (incomplete)",
        "2020 (incomplete)",
    ]
    findings = " ".join(row[0] for row in book["Findings"])
    assert "By earliest filing year, the field grew" in findings
    assert re.search(
        r"Growing between those periods: Hearing aids \(from about \d to \d\d\)\.", findings
    )
    assert re.search("leading applicant is (UNIV TSINGHUA|Tsinghua University)", findings)
    assert "from before 2016: Newco" in findings
    assert "Shrinking" not in findings
    assert "fair sample of 32 patents" in str(book["Notes"])


def test_the_workbook_says_why_with_a_neighbour_that_has_the_label(chosen):
    labels_of = {each.id: each.labels for each in toy.patents(45)}
    pairs = [row for row in sheets(chosen)[0]["Patent and label"] if row[5] in toy.TAXONOMY.leaves]
    assert len(pairs) >= 85
    texts = {export_row(n)[0]: PATENTS[n].text.lower() for n in range(90)}
    for id, *_, label, _, _, _, _, _, words, neighbour, _ in pairs:
        assert label in labels_of[neighbour]
        assert all(word in texts[id] for word in words.split(", "))


def test_a_model_without_its_project_has_no_sample(sampled, tmp_path):
    copy = shutil.copytree(sampled / "models/best", tmp_path / "model")
    said = patsynth(tmp_path, "predict", sampled / "first.csv", "--model", copy).stderr
    assert "no estimate" in said
    assert "95% interval" not in said


@pytest.mark.parametrize(
    ("years", "kind", "counted", "incomplete"),
    [
        ([(2014, 2014, 2015, 2020), (2019, None, 2019, 2020)], "priority", [2014, 2019], True),
        ([(2015, None, 2015, 2017), (2020, None, None, 2020)], "filing", [2015, None], True),
        ([(2020, 2014, 2015, 2020)], "publication", [2020], False),
        ([(2020, None, None, None)], "", [2020], False),
    ],
)
def test_years_are_of_one_kind_which_says_what_is_incomplete(years, kind, counted, incomplete):
    names = ("year", "priority_year", "filing_year", "publication_year")
    documents = [Document(id="", **dict(zip(names, each, strict=True))) for each in years]
    basis = YearBasis.of(documents)
    assert (basis.kind, basis.is_incomplete(2019)) == (kind, incomplete)
    assert [basis.year([each]) for each in documents] == counted


def test_where_narrows_rows_and_counts(sampled):
    query = "applicant:tsinghua AND status:alive AND office:EP AND label:ear"
    book, _ = sheets(sampled, "--where", query)
    rows = map(export_row, EAR)
    wanted = [
        x[0] for x in rows if x[0][:2] == "EP" and "sin" in x[5].lower() and x[6] == "Granted"
    ]
    assert [row[0] for row in book["Patents"]] == wanted
    assert book["Offices"] == [("EP", len(wanted), len(wanted))]
    assert "for this part of the file are the model's own" in str(book["Notes"])
    for more, message in ((["zzz"], "finds none"), (["a", "--sample", 5], "leave out --where")):
        said = patsynth(sampled, "predict", "first.csv", "--where", *more, check=False)
        assert message in said.stderr


@pytest.mark.parametrize("columns", [slice(None), slice(1, None)], ids=["numbers", "none"])
def test_since_keeps_what_was_delivered_and_reports_the_rest(chosen, tmp_path, columns):
    project = shutil.copytree(chosen, tmp_path / "project")
    rows = [export_row(n) for n in range(90, 100)]
    write_table(project / "one.csv", [row[columns] for row in (HEADER, *rows[:8])])
    patsynth(project, "predict", "one.csv", "--out", "delivered.csv")
    model = [row["predicted labels"] for row in read_table(project / "delivered.csv")]
    type_into(project / "delivered.csv", "predicted labels", {0: "ear; chair"})
    later = [[*HEADER[columns], "labels"], [*rows[1][columns], "none"]]
    patsynth(project, "add", write_table(project / "later.csv", later))
    rows[2][6] = "Lapsed"
    write_table(project / "two.csv", [row[columns] for row in (HEADER, *reversed(rows))])

    said = patsynth(project, "predict", "two.csv", "--since", "delivered.csv", "--out", "2.csv")
    now = read_table(project / "2.csv")[::-1]
    assert [row["change"] for row in now] == ["", "corrected", "status", *[""] * 5, "new", "new"]
    kept = "; ".join(toy.TAXONOMY.with_ancestors(["ear", "chair"]))
    assert [row["predicted labels"] for row in now[:8]] == [kept, "", *model[2:]]
    assert [row["model now says"] for row in now] == [model[0], *[""] * 9]
    assert "2 patents are new, 1 were corrected and 1 changed in status" in said.stdout
    for since, message in (("one.csv", "no column 'predicted labels'"), ("2.csv", "overwrite")):
        arguments = ["two.csv", "--since", since, "--out", "2.csv"]
        assert message in patsynth(project, "predict", *arguments, check=False).stderr


def test_slides_have_the_workbooks_findings_and_numbers(sampled):
    (sampled / "n.md").write_text(
        "We *saw* this.\n## Cut-off date\n1 May 2021\n## Search\nBy words."
    )
    patsynth(sampled, "landscape", "first.csv", "--out", "deck.pptx", "--notes", "n.md")
    (book, _), deck = sheets(sampled), Presentation(sampled / "deck.pptx")
    slides = {each.shapes.title.text: list(each.shapes)[-1] for each in deck.slides}
    assert list(slides)[1:3] == ["Summary", "Findings"]
    assert list(slides)[-1] == "Method and accuracy"
    assert slides["Patent landscape"].text.endswith("Cut-off date: 1 May 2021")
    assert (slides["Summary"].text, slides["Search"].text) == ("We saw this.", "By words.")
    assert slides["Findings"].text.splitlines() == [row[0] for row in book["Findings"]]
    for title, sheet, column in (
        ("The largest labels", "Labels", 1),
        ("The trend, by earliest filing year", "Years", 2),
        ("Leading applicants", "Applicants", 2),
        ("Countries of origin", "Origins", 2),
        ("Offices of filing", "Offices", 2),
        ("Legal status", "Legal status", 2),
    ):
        assert list(slides[title].chart.series[0].values) == [row[column] for row in book[sheet]]
    part = slides["Leading applicants"].chart.part.chart_workbook.xlsx_part
    (sampled / "chart.xlsx").write_bytes(part.blob)
    assert "f" not in {
        x.data_type for x in openpyxl.load_workbook(sampled / "chart.xlsx").active["A"]
    }


@pytest.mark.slow
def test_the_page_has_the_workbooks_numbers_and_filters_as_where_does(sampled, browser):
    (sampled / "n.md").write_text("**Ours** <img src=x>\n\n![a](http://localhost/a.png)")
    patsynth(sampled, "landscape", "first.csv", "--notes", "n.md")
    with new_page(browser, offline=True) as page:
        page.goto((sampled / "landscape.html").as_uri())
        page.wait_for_selector("body[data-ready]")

        def compare(book, labels_column):
            for chart, axis, sheet, column in (
                ("largest", "x", "Labels", labels_column),
                ("filings", "y", "Years", 2),
                ("leaders", "x", "Applicants", 2),
                ("origins", "x", "Origins", 2),
                ("offices", "x", "Offices", 2),
                ("statuses", "x", "Legal status", 2),
            ):
                drawn = page.locator(f"#{chart}").evaluate(f"(x) => x.data[0].{axis}")
                assert sorted(filter(None, drawn)) == sorted(
                    x[column] for x in book[sheet] if x[column]
                )

        compare(book := sheets(sampled)[0], 1)
        assert page.locator("#findings li").all_inner_texts() == [x[0] for x in book["Findings"]]
        assert (page.locator(".notes strong").count(), page.locator("img").count()) == (1, 0)
        expect(page.locator("#filings")).to_contain_text(
            re.compile("earliest filing year.*incomplete|incomplete.*earliest filing year")
        )
        expect(page.locator("#largest")).to_contain_text("(all)")
        expect(page.locator("#cited details").first).to_contain_text("Cited 89 times")
        for name, value in (("from", "2015"), ("office", "EP"), ("status", "alive")):
            page.select_option(f"[name={name}]", value)
        compare(book := sheets(sampled, "--where", "year:2015.. office:EP status:alive")[0], 4)

        page.click("#everything")
        link = page.locator("#rows a").first.get_attribute("href")
        assert link.endswith(f"pn%3D{book['Patents'][0][0]}")
        with page.expect_download() as saved:
            page.click("#save")
        rows = read_table(shutil.copy(saved.value.path(), sampled / "saved.csv"))
        assert [row["id"] for row in rows] == [row[0] for row in book["Patents"]]
        assert "'=Bosch" in {row["applicants"] for row in rows}

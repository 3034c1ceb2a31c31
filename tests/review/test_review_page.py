"""`patsynth review` as a real server, in a real browser."""

import re
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import toy
from browser import new_page, reviewing
from patsynth.project.params import load_params
from projects import init, patsynth, read_json, run_stages
from sheets import decisions_of

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)


@pytest.fixture
def project(toy_project, export):
    sets = {"documents": toy.patents(30), "validation": None, "test": None}
    return toy_project("--preset", "instant", "--unlabelled", export, **sets)


def from_page(project):
    decisions = decisions_of(project)
    own = (x for x in decisions.own.values() if x.logged.decision.source == "review page")
    return {decisions.table.documents[each.row].family: each.labels for each in own}


def press(page, key):
    """Press a key, and wait until the server has answered."""
    page.keyboard.press(key)
    page.wait_for_selector("body:not([data-busy])")


def test_deciding_by_keyboard_reaches_the_log_and_the_next_run(project, browser):
    with reviewing(project) as (_, url), new_page(browser) as page:
        page.goto(url)
        expect(page.locator(".choice :checked")).to_have_count(1)
        expect(page.locator("#accuracy")).to_contain_text("Precision")
        expect(page.locator("#patent h1")).to_contain_text("bold")
        assert page.locator("#patent mark").count()
        assert not page.locator("[onclick]").count()
        first = page.get_attribute("#patent", "data-key")
        press(page, "n")
        assert list(from_page(project).values()) == [()]
        press(page, "u")
        assert (from_page(project), page.get_attribute("#patent", "data-key")) == ({}, first)
        for key in ("1", "/", *"walk", "Enter", "Enter"):
            press(page, key)
        assert list(from_page(project).values()) == [("cane",)]
        press(page, "s")
        for _ in range(28):
            press(page, "Enter")
        expect(page.locator("#patent")).to_contain_text("You skipped 1")
        page.click("text=Offer them again")
        expect(page.locator("#deciding")).to_be_visible()
        press(page, "Enter")
        expect(page.locator("#progress")).to_have_text("60 of 60 decided")
    assert len(from_page(project)) == 30  # 30 answers covered all 36 patents.
    run_stages(project)
    assert len(read_json(project / "models/best/evidence.json")) == 66


def test_the_list_labels_in_bulk_and_the_taxonomy_is_edited(project, browser):
    with reviewing(project) as (_, url), new_page(browser) as page:
        page.goto(url)
        page.click("nav >> text=Labels")
        page.click("#new-label")
        page.fill("[name=title]", "Prams")
        page.select_option("[name=parent]", "move")
        page.click("#editor .primary")
        page.click("#taxonomy >> text=Hearing aids")
        page.fill("[name=title]", "Earpieces")
        page.fill("[name=note]", "Worn in the ear")
        page.press("[name=title]", "Enter")
        expect(page.locator("#taxonomy tr", has_text="Earpieces")).to_contain_text("Worn in")
        assert decisions_of(project).taxonomy["Prams"].parent == "move"

        page.click("nav >> text=List")
        page.fill("[name=text]", "panasonic -US9000000")
        expect(page.locator("#found")).to_have_text("23")
        page.click("#all")
        expect(page.locator("#found")).to_contain_text("23 selected")
        page.fill("#bulk-adding input", "pram")
        press(page, "Enter")
        assert list(from_page(project).values()) == [("Prams",)] * 20
        page.select_option("[name=label]", "ear")
        page.select_option("[name=who]", "person")
        expect(page.locator("#rows")).to_contain_text("No patent matches")


def test_the_label_to_find_follows_a_rename_and_its_undoing(tmp_path, export, browser):
    (tmp_path / "labels.csv").write_text("label\nHearing aids\nWheelchairs\n")
    options = "--recall", 0.9, "--screen", "Hearing aids"
    project = init(tmp_path / "p", *options, labels=tmp_path / "labels.csv", unlabelled=export)
    with reviewing(project) as (_, url), new_page(browser) as page:
        page.goto(url)
        page.click("nav >> text=Labels")
        page.click("#taxonomy >> text=Hearing aids")
        page.fill("[name=title]", "Earpieces")
        page.press("[name=title]", "Enter")
        expect(page.locator("#taxonomy")).to_contain_text("Earpieces")
        assert load_params(project / "params.yaml").screening.label == "Earpieces"
        page.click("#undo")
        expect(page.locator("#taxonomy")).to_contain_text("Hearing aids")
        assert load_params(project / "params.yaml").screening.label == "Hearing aids"


def test_a_label_that_the_model_doubts_is_offered(toy_project, browser):
    patents = toy.patents(90)
    patents[0] = toy.Document(
        id="slip", title=patents[0].title, abstract=patents[0].abstract, labels=("ear",)
    )
    project = toy_project("--preset", "instant", documents=patents, validation=None, test=None)
    with reviewing(project) as (_, url), new_page(browser) as page:
        page.goto(url)
        expect(page.locator("#patent")).to_contain_text("Nothing is left to review")
        page.click("nav >> text=List")
        page.select_option("[name=only]", "doubted")
        expect(page.locator("#rows tr")).to_have_count(1)
        expect(page.locator("#rows")).to_contain_text("slip")


def test_yes_and_no_reach_the_stopping_rule(tmp_path, export, browser):
    (tmp_path / "labels.csv").write_text("label\nHearing aids\n")
    project = init(
        tmp_path / "p", "--recall", 0.7, labels=tmp_path / "labels.csv", unlabelled=export
    )
    with reviewing(project) as (_, url), new_page(browser) as page:
        page.goto(url)
        expect(page.locator("#choices")).to_contain_text("%")
        for _ in range(24):
            text = page.inner_text("#patent")
            press(page, "y" if any(word in text for word in toy.WORDS["ear"].split()) else "n")
        expect(page.locator("#notice")).to_contain_text(re.compile("6 left. You may stop"))
    assert sum(map(bool, from_page(project).values())) == 10
    assert "You may stop" in " ".join(patsynth(project, "status").stdout.split())


def test_a_lost_connection_is_shown_and_loses_no_decision(project, browser):
    with new_page(browser) as page:
        with reviewing(project) as (_, url):
            page.goto(url)
            expect(page.locator("#deciding")).to_be_visible()
        page.keyboard.press("n")
        expect(page.locator("#alert")).to_contain_text("Your last decision is kept")
        assert not from_page(project)
        with reviewing(project) as (_, url):
            page.goto(url)
            expect(page.locator("#last")).to_contain_text("Saved")
    assert list(from_page(project).values()) == [()]


def test_other_users_hosts_and_sites_are_refused(project):
    with reviewing(project) as (_, url):
        address = urlsplit(url)

        def ask(path, method="GET", **headers):
            connection = HTTPConnection(address.netloc)
            connection.request(method, path, b"{}" if method == "POST" else None, headers)
            return connection.getresponse()

        assert [ask(path).status for path in ("/", "/?token=guess")] == [403, 403]
        entry = ask(f"/?{address.query}")
        base, cookie = entry.getheader("Location"), entry.getheader("Set-Cookie").partition(";")[0]
        state, skip = f"{base}api/state", f"{base}api/skip"
        assert (ask(state, Cookie=cookie).status, ask(state).status) == (200, 403)
        assert ask(state, Cookie=cookie, Host=f"other.example:{address.port}").status == 403
        assert ask(skip, "POST", Cookie=cookie, Origin="http://127.0.0.1:1").status == 403
        assert ask(skip, "POST", Cookie=cookie).status == 403
        assert ask(skip, "POST", Cookie=cookie, Origin=f"http://{address.netloc}").status == 400

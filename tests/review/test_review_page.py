"""`patsynth review` as a real server, in a real browser."""

import re
from dataclasses import replace
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import toy
from browser import new_page, reviewing
from patsynth.project.params import load_params
from projects import init, patsynth, read_json, run_stages, write_patents
from sheets import decided, decisions_of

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


def settle(page):
    """Wait until the server has answered, and a new patent has been in view for a moment."""
    page.wait_for_selector("body:not([data-busy]) #actions:not([data-fresh])", state="attached")


def press(page, key):
    settle(page)
    page.keyboard.press(key)
    settle(page)


def opened(page, url):
    """The page, once it shows a patent with its suggestions."""
    page.goto(url)
    expect(page.locator("#choices")).to_contain_text("%")
    settle(page)
    return page


def shown_key(page):
    return page.get_attribute("#patent", "data-key")


def search(page, text):
    page.click("nav >> text=List")
    page.fill("[name=text]", text)
    expect(page.locator("#rows")).to_have_attribute("data-text", text)


def pick(page, field, text):
    settle(page)
    page.fill(f"{field} input", text)
    page.keyboard.press("Enter")


def answer(page, text):
    page.click(f"#question button:has-text('{text}')")
    settle(page)


def test_deciding_by_keyboard_reaches_the_log_and_the_next_run(project, browser):
    with reviewing(project) as (_, url), new_page(browser) as page:
        page.goto(url)
        expect(page.locator(".choice :checked")).to_have_count(1)
        expect(page.locator("#accuracy")).to_contain_text("that the model gives are right")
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
        opened(page, url).click("nav >> text=Labels")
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
        expect(page.locator("#found")).to_have_text("23 found")
        page.click("#all")
        expect(page.locator("#found")).to_contain_text("23 selected")
        pick(page, "#bulk-adding", "pram")
        expect(page.locator("#question")).to_contain_text("Other labels are suggested for 23")
        answer(page, "Drop the suggestions")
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
        opened(page, url)
        for _ in range(24):
            text = page.inner_text("#patent")
            press(page, "y" if any(word in text for word in toy.WORDS["ear"].split()) else "n")
        expect(page.locator("#notice")).to_contain_text(re.compile("6 left. You may stop"))
        expect(page.locator("#notice")).to_contain_text("patsynth run")
        expect(page.locator("#chart svg")).to_contain_text(re.compile("2[34] read"))
        expect(page.locator("#recent a")).to_have_count(5)
    assert sum(map(bool, from_page(project).values())) == 10
    assert "You may stop" in " ".join(patsynth(project, "status").stdout.split())


def test_skipped_patents_must_be_decided_before_reading_may_stop(tmp_path, export, browser):
    (tmp_path / "labels.csv").write_text("label\nHearing aids\n")
    project = init(
        tmp_path / "p", "--recall", 0.7, labels=tmp_path / "labels.csv", unlabelled=export
    )
    with reviewing(project) as (_, url), new_page(browser) as page:
        opened(page, url)
        for count in range(26):
            is_relevant = any(x in page.inner_text("#patent") for x in toy.WORDS["ear"].split())
            press(page, "s" if count == 1 else "y" if is_relevant else "n")
            if count == 1:
                assert is_relevant
        expect(page.locator("#notice")).to_contain_text("70%, decide the 1 likely patent")
        assert "You may stop" not in patsynth(project, "status").stdout
        page.click("text=Offer the skipped ones")
        press(page, "y")
        expect(page.locator("#notice")).to_contain_text("10 relevant")
        expect(page.locator("#notice")).not_to_contain_text("skipped")


def test_one_label_without_a_recall_target_gets_an_accuracy(tmp_path, export, browser):
    (tmp_path / "labels.csv").write_text("label\nHearing aids\n")
    project = init(tmp_path / "p", labels=tmp_path / "labels.csv", unlabelled=export)
    with reviewing(project) as (_, url), new_page(browser) as page:
        expect(opened(page, url).locator("#accuracy")).to_contain_text("Not known yet")
        for _ in range(16):
            is_relevant = any(x in page.inner_text("#patent") for x in toy.WORDS["ear"].split())
            press(page, "y" if is_relevant else "n")
        expect(page.locator("#accuracy")).to_contain_text("When the model says yes")


def test_a_double_press_decides_only_the_patent_that_was_seen(project, browser):
    # The page's own timer keeps the two presses apart exactly, however busy the machine is.
    twice = """([key, gap]) => new Promise((done) => {
        const events = () =>
            key ? new KeyboardEvent("keydown", { key, bubbles: true }) : new MouseEvent("click");
        const target = key ? document.body : document.getElementById("none");
        target.dispatchEvent(events());
        const began = performance.now();
        setTimeout(() => {
            const late = Object.defineProperty(events(), "timeStamp", { value: began + gap });
            done(target.dispatchEvent(late));
        }, gap);
    })"""
    with reviewing(project) as (_, url), new_page(browser) as page:
        opened(page, url)
        place = page.locator("#none").bounding_box()
        page.dblclick("#accept")
        presses = [(key, gap) for key in ("Enter", "n", "") for gap in (60, 250)]
        for each in presses:
            settle(page)
            page.evaluate(twice, each)
        settle(page)
        assert len(from_page(project)) == 1 + len(presses)
        assert page.locator("#none").bounding_box() == place


def test_two_tabs_never_replace_or_undo_each_others_work_unasked(project, browser):
    with reviewing(project) as (_, url), new_page(browser) as page:
        opened(page, url)
        other, key = opened(page.context.new_page(), url), shown_key(page)
        assert shown_key(other) != key
        press(other, "n")
        expect(page.locator("#undo")).to_be_disabled()
        other.goto(f"{other.url}#one/{key}")
        expect(other.locator("#patent")).to_have_attribute("data-key", key)
        press(other, "n")
        page.keyboard.press("Enter")
        expect(page.locator("#question")).to_contain_text("decided after you opened it")
        page.keyboard.press("Enter")
        answer(page, "Keep that decision")
        assert list(from_page(project).values()) == [(), ()]
        press(page, "Enter")
        press(other, "u")
        expect(other.locator("#last")).to_contain_text(re.compile(r"Undid: Saved US\w+: no label"))
        assert sorted(map(bool, from_page(project).values())) == [False, True]


def test_a_lost_connection_freezes_the_ticks_and_overwrites_nothing_newer(project, browser):
    with new_page(browser) as page:
        with reviewing(project) as (_, url):
            opened(page, url)
            page.route("**/api/decide", lambda route: route.abort())
            page.keyboard.press("Enter")
            expect(page.locator("#one")).to_have_attribute("inert", "")
            page.keyboard.press("2")
            expect(page.locator(".choice :checked")).to_have_count(1)
            page.unroute("**/api/decide")
            settle(page)
            assert list(map(len, from_page(project).values())) == [1]
            number = page.inner_text("#patent h1 + small").split()[0]
        page.keyboard.press("n")
        expect(page.locator("#alert")).to_contain_text("Your last decision is kept")
        (project / "later.csv").write_text(f"id,labels\n{number},ear\n")
        patsynth(project, "add", "later.csv")
        with reviewing(project) as (_, url):
            page.goto(url)
            expect(page.locator("#question")).to_contain_text("Hearing aids")
            assert len(from_page(project)) == 1
            answer(page, "Save mine instead")
            expect(page.locator("#last")).to_contain_text("Saved")
    assert list(from_page(project).values())[1:] == [()]


def test_the_list_keeps_other_decisions_unless_it_is_told_not_to(project, browser):
    with reviewing(project) as (_, url), new_page(browser) as page:
        opened(page, url)
        other = opened(page.context.new_page(), url)
        for each in (page, other):
            search(each, "US 9,000,007")
            each.check("#rows input")
        pick(other, "#bulk-adding", "hearing")
        answer(other, "Drop the suggestions")
        pick(page, "#bulk-adding", "wheel")
        answer(page, "Drop the suggestions")
        assert list(from_page(project).values()) == [("ear", "chair")]
        page.check("#rows input")
        pick(page, "#bulk-removing", "hearing")
        expect(page.locator("#last")).to_have_text("Took Hearing aids off US9000007B2")

        search(page, "cochl* OR (")
        expect(page.locator("#search-fault")).to_contain_text("character 12")
        search(page, "cochl* OR ferrule")
        page.reload()
        expect(page.locator("[name=text]")).to_have_value("cochl* OR ferrule")
        expect(page.locator("#rows .snippet mark").first).to_have_text(re.compile("cochlear|ferr"))
        page.click("#all")
        expect(page.locator("#found")).to_contain_text("selected")
        before = decided(project)
        page.click("#bulk-none")
        expect(page.locator("#question")).to_contain_text("Replace people's decisions on")
        answer(page, "Keep those")
        assert before.items() < decided(project).items()


def test_the_editor_saves_all_or_nothing_and_the_card_follows_it(project, browser):
    with reviewing(project) as (_, url), new_page(browser) as page:
        opened(page, url)
        for name in ("hearing", "wheel", "walk"):
            pick(page, "#adding", name)
        before = decisions_of(project).taxonomy.labels
        page.click("nav >> text=Labels")
        page.click("#taxonomy >> text=Walking canes")
        page.fill("[name=title]", "Wheelchairs")
        page.fill("[name=note]", "Held in the hand")
        page.click("#editor .primary")
        expect(page.locator("#edit-fault")).to_have_text("There is a label 'Wheelchairs' already.")
        assert decisions_of(project).taxonomy.labels == before
        page.fill("[name=title]", "Aids to moving")
        page.select_option("[name=into]", "chair")
        settle(page)
        page.click("#editor .primary")
        expect(page.locator("#taxonomy tr", has_text="Aids to moving")).to_contain_text("Held in")
        page.click("#undo")
        expect(page.locator("#taxonomy")).to_contain_text("Walking canes")
        assert decisions_of(project).taxonomy.labels == before

        page.click("nav >> text=Review")
        expect(page.locator(".choice :checked")).to_have_count(3)
        patsynth(project, "labels", "drop", "ear")
        expect(page.locator(".choice :checked")).to_have_count(2)
        press(page, "Enter")
        assert list(map(sorted, from_page(project).values())) == [["cane", "chair"]]


def test_a_search_becomes_a_query_that_is_tried_while_it_is_typed(project, browser):
    with reviewing(project) as (_, url), new_page(browser) as page:
        search(opened(page, url), "title:tinnitus")
        pick(page, "#saving", "hearing")
        expect(page.locator("#trial")).to_contain_text("Precision 100%")
        expect(page.locator("#trial")).to_contain_text("Likely patents that it misses")
        page.fill("[name=query]", "tinnitus year:2015")
        expect(page.locator("#query-fault")).to_contain_text("not year:")
        page.fill("[name=query]", "tinnitus OR cochl*")
        page.click("#editor .primary")
        expect(page.locator("#last")).to_have_text("Edited Hearing aids")
    assert decisions_of(project).taxonomy["ear"].query == "tinnitus OR cochl*"


def test_conflicts_and_older_decisions_come_back_on_a_card_that_scrolls(project, browser):
    [patent] = toy.patents(1, seed=8, prefix="long")
    for by, label in (("Ann", "ear"), ("Bob", "cane")):
        judged = replace(patent, abstract=patent.abstract * 15, labels=(label,))
        patsynth(project, "add", write_patents(project / f"{by}.csv", [judged]), "--by", by)
    patsynth(project, "labels", "add", "Prams")
    with reviewing(project, "--by", "Cy") as (_, url), new_page(browser) as page:
        text = opened(page, url).locator("#patent")
        expect(page.locator(".question")).to_contain_text("Ann: Hearing aids")
        expect(page.locator("#accuracy")).to_contain_text("Ann and Bob agree on 0 of the 1 patent")
        press(page, "PageDown")
        assert text.evaluate("(element) => element.scrollTop") > 100
        page.click(".question p:has-text('Ann') button")
        press(page, "Enter")
        assert text.evaluate("(element) => element.scrollTop") == 0
        expect(page.locator(".question")).to_contain_text("before “Prams” was added")
        before = decisions_of(project).counts()
        press(page, "n")
        assert (decisions_of(project).counts(), decided(project)["long0"]) == (before, "ear")
        page.click("text=Leave all of these for later")
        expect(page.locator("#last")).to_have_text("Skipped 29 patents")
        expect(text).to_contain_text("Applicants")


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

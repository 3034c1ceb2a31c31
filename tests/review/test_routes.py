"""The review page's requests, without a browser. The learner takes its steps when told to."""

import os
import random
import secrets
import shutil
from dataclasses import replace

import pytest
from sklearn.metrics import cohen_kappa_score

import toy
from patsynth.decisions.conflicts import agreements, conflicts
from patsynth.project import Project, paths
from patsynth.review.guard import Guard
from patsynth.review.learner import Learner
from patsynth.review.routes import create_app
from patsynth.review.session import Session
from patsynth.suggest.evidence import WordEvidence
from projects import init, patsynth, write_patents
from sheets import decided, decisions_of, number, sheet

LABELLED, POOL = toy.patents(24), toy.patents(30, seed=3, prefix="n")


class Page:
    """One tab of a review that runs in this process."""

    def __init__(self, project, by="Ann", beside=None):
        self.session = beside.session if beside else Session(Project(project), by)
        self.learner = beside.learner if beside else Learner(self.session)
        self._guard, self._name = Guard(80), secrets.token_hex()
        self._client = create_app(self.session, self._guard).test_client()
        self._client.get("/?" + self._guard.url.partition("?")[2])
        self.learn()

    def learn(self):
        while self.learner.step():
            pass

    def ask(self, path, body=None, status=200, **query):
        response = self._client.open(
            f"{self._guard.path}/api/{path}",
            method="GET" if body is None else "POST",
            json=body,
            query_string=query,
            headers={"Origin": "http://localhost", "X-Tab": self._name},
        )
        assert response.status_code == status, response.text
        return response.json

    def offer(self):
        return self.ask("next")["offer"]

    def row(self, id):
        return next(x for x in self.ask("patents", text=id)["rows"] if x["id"] == id)

    def decide(self, patents, labels, how="card", status=200, **more):
        patents = patents if isinstance(patents, list) else [patents]
        answers = {each["key"]: {"labels": labels, "seen": each["seen"]} for each in patents}
        change = {"id": secrets.token_hex(), "picked": patents[0].get("picked", "noticed")}
        return self.ask("decide", change | {"how": how, "answers": answers} | more, status)

    def undo(self, status=200):
        return self.ask("undo", {"id": self.ask("state")["state"]["undo"]["id"]}, status)

    def label(self, id):
        return next(each for each in self.ask("labels")["labels"] if each["id"] == id)

    def save(self, seen, status=200, **typed):
        fields = seen | {"parent": seen["parent"] or ""} | typed
        return self.ask("edit", fields | {"action": "save", "seen": seen}, status)


pytestmark = pytest.mark.usefixtures("one_memo")


@pytest.fixture(scope="module")
def pristine(tmp_path_factory, one_memo):
    folder = tmp_path_factory.mktemp("routes")
    rows = [f"{label.id},{label.name},{label.parent or ''}" for label in toy.TAXONOMY]
    (folder / "labels.csv").write_text("\n".join(["label,name,parent", *rows]))
    files = {
        "labels": folder / "labels.csv",
        "documents": write_patents(folder / "labelled.csv", LABELLED),
        "unlabelled": write_patents(folder / "pool.csv", POOL),
    }
    return init(folder / "project", "--preset", "instant", **files)


@pytest.fixture
def project(pristine, tmp_path):
    return shutil.copytree(pristine, tmp_path / "project")


@pytest.fixture
def page(project):
    return Page(project)


def one_label(tmp_path, *options):
    (tmp_path / "labels.csv").write_text("label\nHearing aids\n")
    patents = [toy.Document(id=x.id, title=x.title, abstract=x.abstract) for x in POOL]
    pool = write_patents(tmp_path / "pool.csv", patents)
    return init(tmp_path / "p", *options, labels=tmp_path / "labels.csv", unlabelled=pool)


def close_tabs(project):
    """Make it long ago that any tab was heard of."""
    for path in (project / paths.SHOWN).iterdir():
        os.utime(path, (0, 0))


def answer_truly(page, offer):
    page.decide(offer, ["Hearing aids"] * (int(offer["id"][1:]) % 3 == 2))
    page.learn()


def test_two_tabs_get_different_patents_and_undo_only_their_own_work(project, page):
    other = Page(project, beside=page)
    mine, theirs = page.offer(), other.offer()
    assert mine["key"] != theirs["key"]
    page.decide(mine, ["ear"])
    assert other.ask("state")["state"]["undo"] is None
    other.decide(theirs, ["cane"])
    assert page.undo()["state"]["said"] == f"Undid: Saved {mine['id']}: Hearing aids"
    assert (decided(project).get(mine["id"]), decided(project)[theirs["id"]]) == (None, "cane")
    assert page.offer()["key"] == mine["key"]


def test_two_reviews_of_one_project_offer_different_patents(project, page):
    mine = page.offer()["key"]
    assert Page(project, "Bob").offer()["key"] != mine
    close_tabs(project)
    assert Page(project, "Cy").offer()["key"] == mine


def test_an_answer_that_is_given_up_counts_in_the_agreement_and_is_no_conflict(project, page):
    shown = page.offer()
    Page(project, "Bob").decide(shown, ["cane"])
    seen = page.decide(shown, ["ear"], status=409)["replaces"]["seen"]
    said = page.decide(shown, ["ear"], "keep", confirmed=seen)["state"]["said"]
    assert (said, decided(project)[shown["id"]]) == (f"Kept the decision on {shown['id']}", "cane")
    [pair] = agreements(decisions := decisions_of(project))
    assert (pair.people, pair.patents, pair.same) == (("Ann", "Bob"), 1, 0)
    assert not conflicts(decisions)


def test_a_stale_answer_replaces_nothing_until_its_sender_agrees(project, page):
    shown = page.offer()
    Page(project, "Bob").decide(shown, ["cane"])
    replaces = page.decide(shown, ["ear"], status=409)["replaces"]
    assert (replaces["first"][0]["by"], decided(project)[shown["id"]]) == ("Bob", "cane")
    page.decide(shown, ["ear"], confirmed=replaces["seen"])
    assert decided(project)[shown["id"]] == "ear"
    assert len(conflicts(decisions_of(project))) == 1


def test_an_undo_or_a_withdrawal_also_makes_an_answer_stale(project, page):
    page.decide(page.row("p0"), ["ear"])
    shown = page.row("p0")
    page.undo()
    page.decide(shown, ["cane"], status=409)
    shown = page.row("p0")
    page.decide(shown, None)
    assert page.decide(shown, ["cane"], status=409)["replaces"]["first"][0]["decided"] is None


def test_a_change_that_is_sent_again_after_a_restart_counts_once(project, page):
    shown = page.offer()
    page.decide(shown, ["ear"], id="sent twice")
    page.decide(page.row(shown["id"]), ["cane"])
    Page(project).decide(shown, ["ear"], id="sent twice")
    assert decided(project)[shown["id"]] == "cane"


def test_a_late_answer_follows_the_edits_since_and_is_silent_on_new_labels(project, page):
    shown = page.offer()
    for edit in (["drop", "ear"], ["rename", "cane", "stick"], ["add", "Prams"]):
        patsynth(project, "labels", *edit)
    page.decide(shown, ["ear", "cane"])
    decisions = decisions_of(project)
    stored = decisions.of(decisions.table.row_of[shown["key"]])
    assert (stored.labels, stored.unasked) == (("stick",), ("Prams",))


def test_a_label_in_bulk_joins_and_leaves_what_is_decided_by_now(project, page):
    rows = [page.row("p0"), page.row("p1")]
    page.decide(rows[0], ["cane"])
    page.decide(rows, None, "add", label="ear")
    assert [decided(project)[x] for x in ("p0", "p1")] == ["cane;ear", "cane;ear"]
    page.decide([*rows, page.row("n0")], None, "remove", label="move")
    assert [decided(project).get(x) for x in ("p0", "p1", "n0")] == ["ear", "ear", None]


def test_no_label_in_bulk_asks_before_it_replaces_decisions(project, page):
    before, rows = decided(project), page.ask("patents", count=100)["rows"]
    replaces = page.decide(rows, [], "set", 409)["replaces"]
    assert (len(replaces["keys"]), decided(project)) == (24, before)
    page.decide(page.row("n0"), ["ear"])
    again = page.decide(rows, [], "set", 409, confirmed=replaces["seen"])["replaces"]
    assert [each["id"] for each in again["first"]] == ["n0"]


def test_one_save_is_one_edit_whole_or_not_at_all(project, page):
    before = decisions_of(project).taxonomy.labels
    refusal = page.save(page.label("cane"), 409, name="Wheelchairs", description="Sticks")
    assert refusal == {"error": "There is a label 'Wheelchairs' already."}
    assert page.save(page.label("cane"), 409, name="Sticks", query="a AND")["position"] == 5
    assert decisions_of(project).taxonomy.labels == before
    page.save(page.label("cane"), name="Sticks", description="Held", parent="", query="gait")
    assert decisions_of(project).taxonomy["cane"] == toy.Label(
        "cane", "Sticks", None, "Held", "gait"
    )
    page.undo()
    page.save(page.label("cane"), name="Walking and rolling", into="chair")
    assert decisions_of(project).taxonomy["chair"].name == "Walking and rolling"
    assert decided(project)["p1"] == "chair"
    page.undo()
    assert decisions_of(project).taxonomy.labels == before


def test_an_edit_or_its_undoing_never_overwrites_one_made_elsewhere(project, page):
    page.save(page.label("ear"), description="Mine")
    seen = page.label("ear")
    patsynth(project, "labels", "describe", "ear", "Theirs")
    assert "changed elsewhere" in page.save(seen, 409, name="Earpieces")["error"]
    assert "edited elsewhere" in page.undo(409)["error"]
    assert decisions_of(project).taxonomy["ear"].description == "Theirs"


def test_older_decisions_come_back_for_a_new_label_likeliest_first(project, page):
    page.ask("edit", {"action": "save", "name": "Cochlear microphone for tinnitus"})
    page.learn()
    offered = []
    while (offer := page.offer())["picked"] == "amended":
        offered.append((offer["candidates"][0]["score"], *offer["decided"]))
        page.decide(offer, offer["decided"])
    assert len(offered) == 24
    assert [score for score, _ in offered] == sorted((score for score, _ in offered), reverse=True)
    assert offered[0][1] == "ear"
    assert not agreements(decisions_of(project))


def test_a_conflict_is_offered_with_both_answers_until_it_is_settled(project, page, tmp_path):
    for by, label in (("Bob", "ear"), ("Cy", "cane")):
        write_patents(tmp_path / f"{by}.csv", [replace(POOL[0], labels=(label,))])
        patsynth(project, "add", tmp_path / f"{by}.csv", "--by", by)
    offer = page.offer()
    assert [(x["by"], x["labels"]) for x in offer["conflict"]] == [
        ("Bob", ["ear"]),
        ("Cy", ["cane"]),
    ]
    assert page.decide(offer, ["ear"])["offer"]["picked"] != "conflict"
    [agreement] = agreements(decisions_of(project))
    assert (agreement.people, agreement.patents, agreement.same) == (("Bob", "Cy"), 1, 0)


@pytest.mark.parametrize("answers", [["Pump", "none"], ["Pump", "Valve", "Hose"]])
def test_kappa_is_cohens(tmp_path, answers):
    rng = random.Random(0)
    ann = rng.choices(answers, k=40)
    bob = [each if rng.random() < 0.6 else rng.choice(answers) for each in ann]
    project = init(
        tmp_path / "p", documents=sheet(tmp_path / "0.csv", dict(enumerate(answers, 50)))
    )
    for by, cells in (("Ann", ann), ("Bob", bob[:30])):
        patsynth(project, "add", sheet(tmp_path / f"{by}.csv", dict(enumerate(cells))), "--by", by)
    [agreement] = agreements(decisions_of(project))
    assert agreement.patents == 30
    assert agreement.kappa == pytest.approx(cohen_kappa_score(ann[:30], bob[:30]))
    assert f"{agreement.kappa:.2f})" in patsynth(project, "status").stdout


def test_a_colleagues_log_joins_without_loss(tmp_path):
    ours = init(tmp_path / "a", documents=sheet(tmp_path / "0.csv", {1: "Pump", 2: "Valve"}))
    theirs = shutil.copytree(ours, tmp_path / "b")
    patsynth(ours, "add", sheet(tmp_path / "1.csv", {3: "Pump", 4: "Pump"}), "--by", "Ann")
    patsynth(theirs, "add", sheet(tmp_path / "2.csv", {4: "Valve", 5: "Valve"}), "--by", "Bob")
    patsynth(ours, "add", theirs / paths.LOG)
    assert [decided(ours)[number(n)] for n in (3, 4, 5)] == ["Pump", "Valve", "Valve"]
    assert len(conflicts(decisions_of(ours))) == 1


def test_a_log_that_is_replaced_under_the_page_is_read_again(project, page, tmp_path):
    theirs = shutil.copytree(project, tmp_path / "theirs")
    colleague = Page(theirs, "Bob")
    colleague.decide([colleague.row("n1"), colleague.row("n2")], ["cane"], "set")
    page.decide(page.row("n0"), ["ear"])
    shutil.copy(theirs / paths.LOG, project / paths.LOG)
    assert not page.ask("state")["state"]["ready"]
    page.learn()
    assert [page.row(id)["decided"] for id in ("n0", "n1")] == [["ear"], ["cane"]]
    page.undo()
    assert [decided(project).get(id) for id in ("n0", "n1")] == [None, "cane"]


def test_patents_that_were_skipped_or_left_in_a_tab_come_before_stopping(tmp_path):
    project = one_label(tmp_path, "--recall", 0.7)
    page = Page(project)
    left, skipped = Page(project, beside=page).offer(), page.offer()
    page.ask("skip", {"key": skipped["key"], "picked": skipped["picked"]})
    page.learn()
    while page.session.figures["screening"]["more"]:
        answer_truly(page, page.offer())
    assert "You may stop" not in page.session.figures["screening"]["sentence"]
    assert "You may stop" not in patsynth(project, "status").stdout
    close_tabs(project)
    page, offered = Page(project), set()
    for _ in range(2):
        offered.add((offer := page.offer())["key"])
        answer_truly(page, offer)
    assert offered == {left["key"], skipped["key"]}
    assert page.session.figures["screening"]["skipped"] == 0


def test_one_label_without_a_recall_target_gets_an_accuracy(tmp_path):
    page = Page(one_label(tmp_path))
    for _ in range(20):
        answer_truly(page, page.offer())
    assert page.ask("state")["state"]["figures"]["accuracy"]["tested"] >= 5


def test_the_list_searches_with_the_query_language_and_says_why(page):
    found = page.ask("patents", text='cochl* OR "no such phrase"')
    having = [each.id for each in (*LABELLED, *POOL) if "cochlear" in each.text]
    assert [each["id"] for each in found["rows"]] == having
    assert {tuple(each["matched"]) for each in found["rows"]} == {("cochlear",)}
    assert "cochlear" in found["rows"][0]["snippet"]
    assert page.ask("patents", text="label:ear", who="person")["total"] == 8
    assert page.ask("patents", status=409, text="wheel OR )")["position"] == 9


def test_a_query_is_tried_on_decisions_but_never_on_the_fair_sample(project, page):
    drawn = next(each for each in POOL if "ferrule" in each.text)
    page.decide(page.row(drawn.id) | {"picked": "random"}, ["ear"])
    trial = page.ask("try", {"query": "title:tinnitus OR title:ferrule", "label": "ear"})
    hits = [x for x in LABELLED if "tinnitus" in x.title or "ferrule" in x.title]
    right = sum("ear" in each.labels for each in hits)
    assert (trial["decided_hits"], trial["right"], trial["having"]) == (len(hits), right, 8)
    assert 0 < right < len(hits)
    assert {(*(x["decided"] or x["suggested"]),) for x in trial["missed"]} == {("ear",)}
    assert not any("tinnitus" in each["title"] for each in trial["missed"])


def test_the_card_says_why_a_label_is_suggested(project, page):
    patsynth(project, "labels", "query", "ear", "-zebra (cochl* OR tinnitus)")
    page.learn()
    patent = next(each for each in POOL if "cochlear" in each.text)
    best = page.ask(f"patents/{page.row(patent.id)['key']}")["patent"]["candidates"][0]
    assert (best["label"], best["query_words"][0]) == ("ear", "cochlear")
    assert best["like"]["decided"] == ["ear"]
    assert best["words"]
    assert not set(best["words"]) & set(best["query_words"])


def test_words_speak_for_a_label_in_a_script_without_spaces():
    patents = [toy.Document(id="", title=x) for x in ["一种轮椅", "电动轮椅车", *["一种拐杖"] * 20]]
    words = WordEvidence(patents).words_for(patents[0], toy.Label("a", "a"), patents[:2])
    assert words == ["轮椅"]

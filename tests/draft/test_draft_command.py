import json
import shlex
import subprocess
import threading

import docx
import pytest

from draft import material
from draft.material import OUTLINE, PATENT, SEAL, SPRING, UNRELATED, prose, words_asked
from engines.servers import SMALL_MODEL, ScriptedServer, prompt_of
from patsynth_draft.readers import read_outline
from patsynth_draft.sections import NOTICE, Section, to_markdown
from projects import patsynth

FILES = ("paper.md", "--outline", "outline.md", "--out", "draft.md")
PARTS = [Section(2, f"Part {n}", bullets=(f"describe ring {n}", f"test {n}")) for n in range(12)]


@pytest.fixture
def folder(tmp_path):
    material.as_markdown(tmp_path / "paper.md")
    (tmp_path / "outline.md").write_text(to_markdown(OUTLINE))
    return tmp_path


def ignoring_length(body):
    return prose(body["seed"], 60)


def following_length(body):
    return prose(body["seed"], words_asked(prompt_of(body)))


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with ScriptedServer(ignoring_length) as server:
        server.options = ("--url", server.url, "--model", "writer", "--no-judge")
        yield server


def check_draft(folder, outline, words):
    text = (folder / "draft.md").read_text(encoding="utf-8")
    assert text.startswith(f"*{NOTICE}*")
    assert [line for line in text.splitlines() if line[:1] == "#"] == [s.heading for s in outline]
    assert len(text.split()) == pytest.approx(words, rel=0.1)
    return text


def test_a_draft_and_its_review_page(folder, server):
    result = patsynth(folder, "draft", *FILES, "--words", 1500, *server.options)
    check_draft(folder, OUTLINE, 1500)
    assert "Review it in draft.review.html" in result.stdout
    assert "Warning" not in result.stderr
    assert material.PAPER.title in (folder / "draft.review.html").read_text(encoding="utf-8")
    assert not any("On taps" in prompt for prompt in server.prompts)


def test_word_gets_the_same_text_from_the_memo(folder, server):
    patsynth(folder, "draft", *FILES, *server.options)
    asked = len(server.bodies)
    patsynth(folder, "draft", *FILES, "--out", "draft.docx", *server.options)
    paragraphs = docx.Document(folder / "draft.docx").paragraphs
    blocks = (folder / "draft.md").read_text().strip().split("\n\n")
    assert [each.text for each in paragraphs] == [block.strip("#* ") for block in blocks]
    styles = [each.style.name for each in paragraphs if each.style.name != "Normal"]
    assert styles == [f"Heading {each.level}" for each in OUTLINE]
    assert len(server.bodies) == asked


def test_chunks_are_written_at_once(folder, server):
    together = threading.Barrier(3, timeout=20)
    server.script = lambda body: (together.wait(), following_length(body))[1]
    patsynth(folder, "draft", *FILES, "--words", 605, *server.options)
    assert server.most_in_flight == 3


@pytest.mark.parametrize("edit", ["- weigh 3\n", "- test 3\n- weigh 3\n"])
def test_an_edit_asks_only_for_its_own_chunk(folder, server, edit):
    server.script = following_length
    (folder / "outline.md").write_text(to_markdown(PARTS))
    patsynth(folder, "draft", *FILES, "--words", 2424, *server.options)
    before, asked = check_draft(folder, PARTS, 2424), len(server.bodies)
    (folder / "outline.md").write_text(to_markdown(PARTS).replace("- test 3\n", edit))
    patsynth(folder, "draft", *FILES, "--words", 2424, *server.options)
    (prompt,) = server.prompts[asked:]
    assert "weigh 3" in prompt
    after = check_draft(folder, PARTS, 2424)
    kept = [
        new.strip() in old
        for old, new in zip(*(t.split("##") for t in (before, after)), strict=True)
    ]
    assert kept == [True] * 4 + [False] + [True] * 8


@pytest.mark.slow
def test_a_killed_draft_resumes(folder, server):
    (folder / "outline.md").write_text(to_markdown(PARTS))
    arguments = ["draft", *FILES, "--words", "2400", *server.options]
    second_round, killed = threading.Event(), threading.Event()

    def hanging(body):
        if len(server.bodies) > len(PARTS):
            second_round.set()
            killed.wait(60)
        return ignoring_length(body)

    server.script = hanging
    with subprocess.Popen(["patsynth", *arguments], cwd=folder) as process:
        assert second_round.wait(60)
        process.kill()
    killed.set()
    assert not (folder / "draft.md").exists()
    finished = server.prompts[: len(PARTS)]
    patsynth(folder, *arguments)
    assert all(server.prompts.count(prompt) == 1 for prompt in finished)
    resumed = check_draft(folder, PARTS, 2400)
    patsynth(folder, *arguments, "--out", "fresh/draft.md")
    assert (folder / "fresh/draft.md").read_text() == resumed


def test_a_proposed_outline_and_the_command_that_it_suggests(folder, server):
    server.script = lambda body: 'Sure, here it is:\n- "Describe the ring."\n- More'
    result = patsynth(
        folder, "draft", "paper.md", "--out", "my plan.md", "--words", 600, *server.options
    )
    outline = read_outline(folder / "my plan.md")
    main = ["TECHNICAL FIELD", "BACKGROUND", "SUMMARY", "DETAILED DESCRIPTION"]
    assert [each.title for each in outline] == [*main, "Seal", "Spring", "Examples"]
    assert outline[-1].bullets == ("Describe the ring",)
    server.script = ignoring_length
    result = patsynth(folder, *shlex.split(result.stdout.splitlines()[-1])[1:])
    assert int(result.stdout.split(": ")[1].split()[0]) == pytest.approx(600, rel=0.1)
    assert (folder / "my plan-draft.docx").exists()


def test_a_short_draft_is_said_to_be_short(folder, server):
    server.script = lambda body: prose(0, 50)
    result = patsynth(folder, "draft", *FILES, "--words", 900, *server.options)
    assert "the draft has 55 of 900 words" in result.stderr
    assert 'nothing new under "Spring"' in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*FILES, "--words", 30), "give --words 65 or more"),
        ((*FILES, "--out", "outline.md"), "would overwrite the file being read"),
        ((*FILES, "--out", "draft.pdf"), "end the name in .md"),
        ((*FILES, "--out", "paper.md/draft.md"), "paper.md"),
        ((*FILES, "--outline", "lost.md"), "There is no file lost.md"),
        ((*FILES, "--url", "localhost"), "write the URL as"),
        (("paper.md", "--out", "outline.md"), "a proposed outline would replace it"),
    ],
)
def test_a_mistake_is_explained_before_anything_is_asked(folder, server, arguments, message):
    result = patsynth(folder, "draft", *server.options, *arguments, check=False)
    assert result.exit_code == 1
    assert message in result.stderr
    assert not server.bodies


def test_a_model_that_writes_nothing_leaves_no_draft(folder, server):
    server.script = lambda body: "I'm sorry, I cannot help with that."
    assert (
        "no usable text" in patsynth(folder, "draft", *FILES, *server.options, check=False).stderr
    )
    assert not (folder / "draft.md").exists()


@pytest.mark.parametrize("name", ["draft.md", "draft.review.html"])
def test_an_edited_draft_or_page_is_never_replaced(folder, server, name):
    patsynth(folder, "draft", *FILES, *server.options)
    (folder / name).write_text(edited := "The attorney's own words.")
    asked = len(server.bodies)
    result = patsynth(folder, "draft", *FILES, "--words", 700, *server.options, check=False)
    assert f"{name} was edited" in result.stderr
    assert ((folder / name).read_text(), len(server.bodies)) == (edited, asked)


def test_a_contradiction_is_asked_for_again_and_what_remains_is_a_comment(folder, server):
    slow, brass = SEAL.replace("12", "15"), SPRING.replace("titanium", "brass")

    def script(body):
        if "<sentence>" in (prompt := prompt_of(body)):
            return SEAL if slow in prompt else brass
        return f"{slow} {brass} {prose(body['seed'], 30)}"

    server.script = script
    (folder / "outline.md").write_text("# Valve\n- describe valve\n")
    patsynth(folder, "draft", *FILES, "--out", "draft.docx", "--words", 62, *server.options)
    document = docx.Document(folder / "draft.docx")
    assert f"{SEAL} {brass}" in document.paragraphs[-1].text
    (comment,) = (each.text for each in document.comments if each.text.startswith("Contradicts"))
    assert "“brass” where the paper has “titanium”" in comment
    assert SPRING in comment
    assert slow in (folder / "draft.review.html").read_text(encoding="utf-8")
    lines = patsynth(folder, "check", "draft.docx", "--paper", "paper.md").stdout.splitlines()
    assert [json.loads(line)["status"] for line in lines[:2]] == ["supported", "contradicts"]


def test_check_prints_a_line_for_each_sentence_and_lists_omitted_results(folder):
    wrong = SPRING.replace("40,000", "4,000")
    (folder / "mine.txt").write_text(f"{SEAL} {wrong}\n\nThe invention is not limited thereto.")
    result = patsynth(folder, "check", "mine.txt", "--paper", "paper.md")
    right, marked, phrasing = map(json.loads, result.stdout.splitlines())
    assert (right["sentence"], right["supported"], right["reasons"]) == (SEAL, True, [])
    assert marked == {
        "sentence": wrong,
        "supported": False,
        "status": "contradicts",
        "confirmed_by": None,
        "reasons": ["The draft has “4,000 cycles” where the paper has “40,000 cycles”."],
        "passages": [{"section": "2.2 Spring", "text": SPRING}],
    }
    assert (phrasing["supported"], phrasing["status"]) == (None, "phrasing")
    assert "Left out (3 Results): Tomato plots" in result.stderr
    patsynth(folder, "check", "mine.txt", "--paper", "paper.md", "--out", "mine.html")
    assert "Missing: 31.5%" in (folder / "mine.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("check", "lost.md"), "There is no file lost.md"),
        (("check", "empty.md"), "has no paragraphs"),
        (("check", "paper.md", "--out", "paper.md"), "end the name in .html"),
        (("check", "paper.md", "--out", "mine.html"), "no record of writing it"),
        (("score", "empty.md", "--patent", "paper.md"), "has no paragraphs"),
    ],
)
def test_check_and_score_explain_a_mistake(folder, arguments, message):
    (folder / "empty.md").write_text(f"*{NOTICE}*\n\n# Heading\n")
    (folder / "mine.html").write_text("Notes")
    result = patsynth(folder, *arguments, "--paper", "paper.md", check=False)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


@pytest.mark.slow
def test_score_ranks_the_true_patent_above_an_unrelated_one(folder):
    def score(name, sections):
        (folder / name).write_text(to_markdown(sections))
        files = (name, "--patent", "patent.md", "--paper", "paper.md")
        small = ("--model", "google/flan-t5-base", "--sentences", 3, "--window-tokens", 128)
        return json.loads(patsynth(folder, "score", *files, *small).stdout)

    true, unrelated = score("patent.md", PATENT), score("other.md", UNRELATED)
    assert true["rouge_l"] == true["ngram_style"] == true["length"] == 100
    assert all(true[name] > 50 > unrelated[name] for name in ("coverage", "factuality", "rouge_l"))


@pytest.mark.slow
def test_a_real_model_drafts_to_length(folder):
    patsynth(folder, "draft", *FILES, "--words", 250, "--model", SMALL_MODEL, "--no-judge")
    assert "valve" in check_draft(folder, OUTLINE, 250)

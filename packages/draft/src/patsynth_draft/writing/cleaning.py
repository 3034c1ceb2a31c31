"""From a model's reply to plain prose that says nothing twice.

Where markup could also be notation, it stays: a stray dash is harmless, and a lost sign is not.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from patsynth_core.engine import Completion
from patsynth_draft.escaping import without_bold
from patsynth_draft.notation import begins_with_prose, has_notation, is_sequence, tokens_of
from patsynth_draft.text import sentences

# Paragraphs, each as its sentences.
Prose = list[list[str]]

LONGEST_CYCLE, LEAST_LOOP_WORDS = 299, 50
REPEAT_LENGTH = 4
THINKING = re.compile(r"<think>.*?(</think>|$)", re.DOTALL)
OUR_TAGS = re.compile(r"</?(paper|claim|written|outline|already_covered|sentence)>")
CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
NOT_PROSE = re.compile(r"#{1,6}(\s+(?!of\b|=)\S.*)?|#{2,}.*|(```|~~~)[a-z]*|[-*_=.|:\s]{3,}|…?")
BOLD_LINE = re.compile(r"\*\*(?:\d[\d.]* (?=[A-Z][a-z]{3}|[A-Z]{4}))?([^*]*?[^*.])( \d+)?\*\*:?")
BULLET = re.compile(r"•\s+")
MARK_OR_NOTATION = re.compile(r"([-*+>]|\[\d{4}\])\s+")
STEP = re.compile(r"(\d{1,2})[.)]\s+")
STEP_NUMBER = re.compile(r"^\(\d{1,2}\) ")
AGREEMENT = re.compile(r"^(sure|certainly|of course|okay)([.!]\s*|,\s*(?=here|i\b))", re.IGNORECASE)
CHAT = re.compile(
    r"(sure|certainly|of course|okay)([.!]|,.*:$|,\s*i\b)|here(['\u2019]s| is| are)\b.*:$"
    r"|let me know\b|i hope th|\(?word count\b|(i['\u2019]m|i am) sorry\b"
    r"|i (cannot|can['\u2019]t) (help|assist|comply|provide|write|draft|fulfil|do|continue|answer"
    r"|generate|create|complete|produce)",
    re.IGNORECASE,
)
WORD_COUNT = re.compile(r"[\d,]+[- ]words?\b|word count\W+[a-z ]*[\d,]+", re.IGNORECASE)
SENTENCE_END = re.compile(r"[.!?][\"'\u201d)\]]*$")
# A reply that is cut off at "3." may have been about to say 3.5.
CUT_NUMBER = re.compile(r"\d\.$")


def prose_of(reply: Completion, echoes: Iterable[str] = ()) -> Prose:
    """A reply's prose, less headings, chat, loops, an unfinished end and lines in `echoes`."""
    if reply.finish == "refused":
        return []
    text = CONTROLS.sub(" ", OUR_TAGS.sub(" ", THINKING.sub(" ", reply.text)))
    unwanted = {tokens_of(each) for each in echoes}
    paragraphs = (" ".join(without_loops(each.split())) for each in _paragraphs(text, unwanted))
    prose = [sentences(paragraph) for paragraph in paragraphs if paragraph]
    if prose and reply.finish == "length":
        last = prose[-1][-1]
        if not SENTENCE_END.search(last) or CUT_NUMBER.search(last):
            prose[-1].pop()
    return [paragraph for paragraph in prose if paragraph]


def _paragraphs(text: str, unwanted: set[tuple[str, ...]]) -> list[str]:
    """Split a reply into paragraphs. A list becomes one, and its steps keep their numbers."""
    paragraphs, steps = [""], 0
    for line in map(str.strip, text.splitlines()):
        before, start = paragraphs[-1], ""
        mark = _list_mark(line, before)
        if (step := STEP.match(line)) and _is_step(int(step[1]), steps, before):
            mark, start, steps = step[0], f"({step[1]}) ", int(step[1])
        content = AGREEMENT.sub("", line[len(mark) :])
        plain = without_bold(content)
        chat = _is_chat(plain) or (line.endswith(":") and _is_chat(line))
        if chat or _is_layout(content) or tokens_of(plain) in unwanted:
            paragraphs.append("")
            continue
        if mark and before[-1:].isalnum():
            paragraphs[-1] += "."
        paragraphs[-1] += f" {start}{plain}"
    return paragraphs


def _list_mark(line: str, before: str) -> str:
    """The mark that begins a list's item, unless it could be a sign or go on with a formula."""
    if bullet := BULLET.match(line):
        return bullet[0]
    mark = MARK_OR_NOTATION.match(line)
    if not mark or not begins_with_prose(content := line[mark.end() :].removeprefix("**")):
        return ""
    in_formula = "=" in before.rpartition(". ")[2] and not SENTENCE_END.search(before)
    is_operator = mark[1] not in "-*" and content[0].islower()
    return "" if in_formula or is_operator else mark[0]


def _is_step(number: int, last_step: int, before: str) -> bool:
    """Whether a line's first number counts a list, and does not end a sentence that wrapped."""
    if number == 1:
        return not before or before.endswith((".", ":"))
    return number == last_step + 1 > 1


def _is_layout(line: str) -> bool:
    bold = BOLD_LINE.fullmatch(line)
    return bool(NOT_PROSE.fullmatch(line) or (bold and not has_notation(bold[1])))


def _is_chat(line: str) -> bool:
    return bool(CHAT.match(line)) and not has_notation(WORD_COUNT.sub("", line))


def without_loops(words: Sequence[str]) -> list[str]:
    """Keep one copy of any prose that repeats in a cycle for 50 words or more."""
    kept = list(words)
    for period in range(1, min(LONGEST_CYCLE, len(kept) // 2) + 1):
        for start, end in reversed(list(_loops(kept, period))):
            if not is_sequence(kept[start : start + period]):
                del kept[start : end - (end - start) % period]
    return kept


def _loops(words: Sequence[str], period: int) -> Iterator[tuple[int, int]]:
    """The stretches that follow a cycle's first copy."""
    same = bytes(one == other for one, other in zip(words, words[period:], strict=False))
    for run in re.finditer(b"\x01{%d,}" % max(period, LEAST_LOOP_WORDS - period), same):
        yield run.start() + period, run.end() + period


def without_repeats(texts: Iterable[Prose]) -> list[Prose]:
    """Drop each sentence of which every run of four words came before, in any chunk.

    One with numbers or symbols goes only if all of it did, and a sequence never does.
    """
    seen: set[tuple[str, ...]] = set()

    def is_new(sentence: str) -> bool:
        sentence = STEP_NUMBER.sub("", sentence)
        words, known = tokens_of(sentence), len(seen)
        starts = range(max(1, len(words) - REPEAT_LENGTH + 1))
        seen.update(words[start : start + REPEAT_LENGTH] for start in starts)
        if has_notation(sentence):
            seen.add(words)
        return len(seen) > known or is_sequence(sentence.split())

    return [[kept for each in text if (kept := list(filter(is_new, each)))] for text in texts]


def words_in(prose: Prose) -> int:
    return sum(len(sentence.split()) for paragraph in prose for sentence in paragraph)


def text_of(prose: Prose) -> str:
    return "\n\n".join(map(" ".join, prose))

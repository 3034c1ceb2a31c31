"""The numbers of a sentence, each with its unit and what it measures."""

import math
import re
from dataclasses import dataclass, replace
from itertools import pairwise

from patsynth_draft.review.tokens import FUNCTION_WORDS, Token
from patsynth_draft.review.units import PLAIN_DIGITS, Unit, unit_at
from patsynth_draft.text import stem

COUNTING = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
    ninety"""
NUMBER_WORDS = dict(zip(COUNTING.split(), [*range(1, 20), *range(20, 100, 10)], strict=True))
RAISED = r"(?:\^|\*\*)[{(]?[-+\u2212\u2013]?\d{1,2}[})]?|[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,2}"
NUMBER = re.compile(
    rf"(?<![\w.^])(?:10(?P<power>{RAISED})"
    r"|(?P<digits>\d{1,3}(?:[,\u2009]\d{3}| 000){1,6}(?!\d)(?:\.\d+)?|\d{1,30}(?:\.\d+)?|\.\d+)"
    # Papers often lose the superscript, so that 10^18 arrives as 1018.
    rf"(?: ?(?:[\u00d7x·*]|\\times) ?10"
    rf"(?P<times>{RAISED}| ?[-\u2212\u2013]\d\d?|[1-9]\d?\b| \d\d?\b)"
    r"|[eE](?P<e>[-+\u2212]?\d\d?)\b)?"
    rf"|(?P<word>(?i:{'|'.join(NUMBER_WORDS)}))\b)"
)
MINUS = re.compile(
    r"(?:(?:^|(?<=[^\d\s%] )|(?<=[(\[=~≈<>≤≥/]))[-\u2212\u2013]"
    r"|(?:^|(?<=\b(?:of|at|to|is) )|(?<=\bwas )|(?<== ))[-\u2212] |\bminus )$"
)
RANGE = re.compile(r" ?[-\u2013\u2014~] ?| (?:to|and) (?:about |approximately )?\+?")
LIST = re.compile(r",? (?:and |or )?| ?[±\u00d7x] ?")
NAMED_BEFORE = re.compile(
    r"(?:(?P<fold>factor of)|(?P<pH>pH(?: value)?(?: of| was| is| =)?))(?: about)? ?$"
)
BOUND = re.compile(
    r"(?:(?P<above>[>≥]|\b(?:at least|(?:no|not) less than|(?:more|greater|higher|larger) than"
    r"|above|over|exceeding))|(?P<below>[<≤]|\b(?:at most|up to|(?:no|not) (?:more|greater) than"
    r"|(?:less|fewer|lower|smaller) than|below|under)))(?: about)? ?$"
)
ABOUT = re.compile(r"(?:[~≈\u223c\u02dc]|\b(?:about|approximately|around|roughly|nearly|ca\.)) ?$")
WORD_BEFORE = re.compile(r"([^\W\d_]+|\)|[.,;])[ -]?$")
PLURAL_AFTER = re.compile(r" ([a-z]{3,}s)\b")
MEASURES = {
    word: words[0]
    for words in map(
        str.split,
        (
            *("thickness thick", "width wide", "length long", "height high tall", "depth deep"),
            *("diameter", "radius", "wavelength", "distance spacing apart", "bandwidth"),
            *("frequency", "accuracy", "sensitivity", "specificity", "efficiency", "yield"),
            *("precision", "recall", "purity", "humidity", "porosity"),
        ),
    )
    for word in words
}
MEASURE_AFTER = re.compile(rf"[ -](?:in )?({'|'.join(MEASURES)})\b")
MEASURE_BEFORE = re.compile(rf"\b({'|'.join(each for each in set(MEASURES.values()))}|spacing)\b")
REACH = 60


@dataclass(frozen=True, slots=True, kw_only=True)
class Quantity(Token):
    """A `number` as written, with its `value` in SI units. `step` is its last digit's worth.

    A quantity is `firm` unless it could be a reference numeral, as in "the substrate 102". `bound`
    is "above" for the lower end of a range or a least value, and "below" for the upper.
    """

    number: float
    unit: Unit
    step: float
    firm: bool
    approximate: bool = False
    bound: str = ""
    measure: str = ""
    flattened: float | None = None

    @property
    def value(self) -> float:
        return self.number * self.unit.factor + self.unit.offset

    def agrees_with(self, other: "Quantity") -> bool:
        """Whether this says what `other`, in the paper, does.

        "About" allows for rounding, and so does another scale of temperature: 773 K is 500 °C.
        """
        if self.family != other.family:
            return not (self.family and other.family) and self.number == other.number
        rounding = self.approximate * min(self.step / 2, abs(self.number) / 20) * self.unit.factor
        if self.unit.offset != other.unit.offset:
            rounding = max(rounding, min(self.step, 1) / 2 * self.unit.factor)
        close = math.isclose(self.value, other.value, rel_tol=1e-9, abs_tol=rounding)
        return close or self.flattened == other.number

    def allows(self, other: "Quantity") -> bool:
        """Whether this is a bound that the other value keeps."""
        side = "above" if other.value > self.value else "below"
        return self.family == other.family and self.bound == side


def quantities_in(text: str) -> list[Quantity]:
    found: list[Quantity] = []
    for match in NUMBER.finditer(text):
        done = found[-1].end if found else 0
        if match.start() >= done and (quantity := _quantity(text, match, done)):
            found.append(quantity)
    return list(map(_keyed, _joined(text, found)))


def _quantity(text: str, match: re.Match[str], done: int) -> Quantity | None:
    start = match.start()
    before = text[max(done, start - REACH) : start]
    if word := match["word"]:
        number, step = float(NUMBER_WORDS[word.lower()]), 1.0
    else:
        digits = re.sub(r"[,\s]", "", match["digits"] or "1")
        power = int((match["power"] or match["times"] or match["e"] or "0").translate(PLAIN_DIGITS))
        number = float(f"{digits}e{power}")
        step = 10.0 ** (power - len(digits.partition(".")[2]))
        step *= 1 if "." in digits else 10 ** (len(digits) - len(digits.rstrip("0")))
        if (minus := MINUS.search(before)) and not (done and RANGE.fullmatch(before)):
            number, start, before = -number, start - len(minus[0]), before[: minus.start()]
    unit, end = unit_at(text, match.end())
    lead = WORD_BEFORE.search(before)
    may_be_numeral = bool(match[0].isdigit() and lead and lead[1].lower() not in FUNCTION_WORDS)
    may_be_numeral |= match[0].isdigit() and before.endswith("(") and text[end : end + 1] == ")"
    if may_be_numeral and number >= 10 and re.fullmatch("[A-H]", text[match.end() : end]):
        unit, end = Unit(), match.end()
    if not unit.dimension and (named := NAMED_BEFORE.search(before)):
        unit = Unit("fold1" if named["fold"] else "pH")
    if word and word.lower() == "one" and unit.dimension[:1] != "[":
        return None
    bound = BOUND.search(before)
    return Quantity(
        start=start,
        end=end,
        kind="number",
        key="",
        number=number,
        unit=unit,
        step=step,
        firm=bool(unit.dimension) or not (word or may_be_numeral or text[end : end + 1].isalpha()),
        approximate=bool(ABOUT.search(before)),
        bound=(bound and bound.lastgroup) or "",
        measure=_measure(before, text[end : end + REACH], counted=not unit.dimension),
        flattened=float(f"10{power}") if match["power"] and power > 0 else None,
    )


def _measure(before: str, after: str, *, counted: bool) -> str:
    """The property that a number gives, as in "2 mm thick", or else the things that it counts."""
    if found := MEASURE_AFTER.match(after):
        return MEASURES[found[1]]
    if counted and (found := PLURAL_AFTER.match(after)) and found[1] not in FUNCTION_WORDS:
        return str(stem(found[1]))
    named = MEASURE_BEFORE.findall(re.split(",|;| and ", before.lower())[-1])
    return MEASURES[named[-1]] if named else ""


def _joined(text: str, found: list[Quantity]) -> list[Quantity]:
    """Give each number of a range or a list its unit, as in "from 0.2 to 2.0 V"."""
    links = [text[one.end : other.start] for one, other in pairwise(found)]
    for place, link in enumerate(links):
        first, second = found[place : place + 2]
        if (RANGE.fullmatch(link) or LIST.fullmatch(link)) and not second.unit.dimension:
            inherited = first.unit if first.unit.dimension in ("fold1", "pH") else second.unit
            firm = first.firm or second.step < 1
            found[place + 1] = replace(second, firm=firm, unit=inherited)
    for place, link in reversed(list(enumerate(links))):
        first, second = found[place : place + 2]
        ranged = bool(RANGE.fullmatch(link))
        if not first.unit.dimension and (ranged or (first.firm and LIST.fullmatch(link))):
            first = replace(first, unit=second.unit, firm=first.firm or bool(second.unit.dimension))
        between = "and" not in link or text[: first.start].endswith(("between ", "between about "))
        if ranged and between and first.unit.dimension == second.unit.dimension:
            low, high = ("above", "below") if first.value < second.value else ("below", "above")
            first, second = replace(first, bound=low), replace(second, bound=high)
        found[place : place + 2] = first, second
    return found


def _keyed(quantity: Quantity) -> Quantity:
    dimension = quantity.unit.dimension
    return replace(quantity, key=f"{quantity.value:.9g} {dimension}", family=dimension)

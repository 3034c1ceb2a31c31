"""Values are built first and then spelled as services do, so the parsers must undo the spelling."""

from hypothesis import given, settings
from hypothesis import strategies as st

from patsynth_readers.claims import first_claim_of
from patsynth_readers.codes import codes_of, cut_of, digits_without_slash
from patsynth_readers.numbers import id_of, parse_number

seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)
OFFICES = st.sampled_from(["US", "EP", "RU", "TW", "CN", "DE"])
SERIALS = st.integers(100_000, 99_999_999)
NUMBER_FORMS = st.sampled_from(
    [
        "{0}{1}{2}",
        "{0} {1:,} {2}",
        "{0}-{1:09}-{2}",
        "{0}{1} ({2})",
        "{0}_{1}_{2}_20200107",
        "({0}{1}{2})\nA lamp",
        " {0}{1}{2}; GB2990001A",
    ]
)


@seeded
@given(OFFICES, SERIALS, st.sampled_from(["A", "A1", "B2", "U"]), NUMBER_FORMS, NUMBER_FORMS)
def test_a_number_is_the_same_however_spelled(office, serial, kind, form, other):
    number = parse_number(id_of(form.format(office, serial, kind)))
    assert (number.country, number.serial) == (office, str(serial))
    assert number == parse_number(id_of(other.format(office, serial, kind)).lower())
    assert number != parse_number(id_of(other.format(office, serial + 1, kind)))


CODES = st.lists(
    st.tuples(
        st.sampled_from(["A61K", "C07D", "H04L", "Y02E"]),
        st.integers(1, 99) | st.integers(1, 999),
        st.text("0123456789", min_size=2, max_size=4).filter(lambda s: len(s) == 2 or s[-1] != "0"),
    ),
    min_size=1,
    max_size=6,
    unique=True,
)


def read_column(cells):
    cut = cut_of(digits for cell in cells for digits in digits_without_slash(cell))
    return [codes_of(cell, cut) for cell in cells]


@seeded
@given(CODES, st.sampled_from(["{}{}/{}", "{} {:>3}/  {}", "{}-{:03}/{}", "{}{:04}{:0<6}"]))
def test_codes_that_show_their_cut_are_read_whole(codes, form):
    cell = "; ".join(f"{form.format(*code)} (2006.01)" for code in codes)
    assert codes_of(cell) == tuple("{}{}/{}".format(*code) for code in codes)


@seeded
@given(CODES, st.sampled_from(["{}{}{}", "{}{:03}{}", "{}{:04}{}"]))
def test_a_code_without_a_slash_is_right_or_only_its_subclass(codes, form):
    found = read_column([form.format(*code) for code in codes])
    for code, [read] in zip(codes, found, strict=True):
        assert read in (code[0], "{}{}/{}".format(*code))


@seeded
@given(CODES, st.sampled_from(["{}{:03}{}", "{}{:04}{}"]))
def test_one_telling_code_settles_its_column(codes, form):
    codes = [("A61B", 5, "00"), *codes]
    found = read_column([form.format(*code) for code in codes])
    assert found == [("{}{}/{}".format(*code),) for code in codes]


PHRASES = ["a lid", "1.2 m of wire", "a reed as in FIG. 2. It sings", "2 legs", "a deleted gene"]


@seeded
@given(
    cancelled=st.integers(0, 20),
    as_range=st.booleans(),
    parts=st.lists(st.sampled_from(PHRASES), min_size=1, max_size=3),
    later=st.integers(0, 3),
    marker=st.sampled_from(["{}. ", "{} . ", "{}) ", "[청구항{}]", "【請求項{}】", "Claim {}. "]),
    between=st.sampled_from(["\n", " ", "", " | ", "\n\n"]),
    preamble=st.sampled_from(["", "What is claimed is: ", "CLAIMS\n"]),
)
def test_the_first_claim_that_stands(cancelled, as_range, parts, later, marker, between, preamble):
    claim, number = f"A kettle with {', '.join(parts)} in it.", cancelled + 1
    gone = [f"1-{cancelled}"] if as_range and cancelled > 1 else range(1, number)
    claims = [
        *(marker.format(each) + "(canceled)" for each in gone),
        marker.format(number) + claim,
        *(marker.format(number + n + 1) + "Use of brass." for n in range(later)),
    ]
    assert first_claim_of(preamble + between.join(claims)) in (claim, marker.format(number) + claim)

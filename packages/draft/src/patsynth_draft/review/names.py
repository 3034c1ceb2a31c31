"""The materials and parts that a sentence names."""

import re
from collections.abc import Iterator

import periodictable

from patsynth_draft.review.tokens import Token, stem_set, word_set

ELEMENTS = {each.name: each.symbol for each in periodictable.elements if each.number}
SYMBOLS = frozenset(ELEMENTS.values())
ELEMENTS |= {"aluminium": "Al", "aluminum": "Al", "sulphur": "S", "caesium": "Cs", "cesium": "Cs"}
ANIONS = {
    anion: tuple(elements)
    for anion, *elements in map(
        str.split,
        (
            *("oxide O", "nitride N", "oxynitride O N", "carbide C", "sulfide S", "sulphide S"),
            *("selenide Se", "telluride Te", "arsenide As", "phosphide P", "fluoride F"),
            *("chloride Cl", "bromide Br", "iodide I", "hydride H", "hydroxide O H", "sulfate S O"),
            *("sulphate S O", "nitrate N O", "phosphate P O", "carbonate C O", "titanate Ti O"),
            *("niobate Nb O", "tantalate Ta O", "zirconate Zr O", "silicate Si O"),
        ),
    )
}
SYNONYMS = {
    "water": "H O",
    "silica": "O Si",
    "alumina": "Al O",
    "titania": "O Ti",
    "ammonia": "H N",
    "zirconia": "O Zr",
    "teflon": "ptfe",
    "polytetrafluoroethylene": "ptfe",
    "polydimethylsiloxane": "pdms",
    "polyvinylchloride": "pvc",
    "isopropanol": "propanol",
}
COMMON = word_set(
    """air oil plastic steel brass bronze nitinol solder glass quartz sapphire diamond graphite
    graphene ceramic concrete cement wood rubber latex silicone nylon epoxy acrylic parylene kapton
    kevlar cotton wool silk cellulose chitosan alginate agar agarose gelatin collagen starch
    paraffin wax mica zeolite perovskite ferrite ptfe pdms pmma pvc pvdf pzt methanol ethanol
    propanol butanol glycerol glycol acetone acetonitrile chloroform dichloromethane benzene toluene
    xylene hexane methane ethane propane butane dmso dmf thf formaldehyde phenol urea saline glucose
    fructose sucrose lactose galactose maltose mannose xylose acetate citrate phosphate sulfate
    nitrate tris hepes edta biotin albumin insulin heparin ampicillin kanamycin penicillin
    streptomycin n-type p-type"""
)
# Symbols that are more often a word, a variable or a unit.
AMBIGUOUS = word_set("In As At Be He No Am Es Re Pa Po Pr Pm Ra Md Mt Ds Db Hs Ts Th Tm Lr Rf Fr")
COUNT = r"(?:_?\d+(?:\.\d+)?|[₀-₉]+)?"
ANION = rf"(?:mono?|di|tri|tetra|pent)?({'|'.join(ANIONS)})"
MATERIAL = re.compile(
    rf"(?<![\w\\])(?:(?P<named>(?i:(?:(?:{'|'.join(ELEMENTS)}|{ANION})\b ?){{1,4}}))"
    rf"|(?P<formula>(?:[A-Z][a-z]?{COUNT}){{1,8}})(?!\w)|(?P<word>[np]-type|[A-Za-z]+)\b)"
)
POLYMER = re.compile(r"poly(?!cryst|line)\w*(?:ene|ane|ide|ate|ester|yl|ol|one|ine)")
VERB_LEAD = re.compile(r"lead(?! (?:\w+(?:ate|ide)|foil|layer|film|plate|shield|electrode)\b)")
PARTS = stem_set(
    """valve pump lens spring gear antenna battery diode electrode coil magnet mirror prism nozzle
    piston turbine fan motor membrane gasket hinge bearing shaft lever pulley needle catheter
    camera microphone laser switch relay fuse chamber reservoir housing heatsink thermocouple
    thermostat waveguide grating cable fiber wire screw clamp display keyboard capacitor resistor
    inductor transistor sensor heater cooler filter amplifier transducer resonator actuator"""
)
AGENT = re.compile(
    r"\w{2,}(?:ator|ctor|ssor|izer|iser|ifier|meter|oller|erter|itter|eiver|scope)s?"
)
NO_PARTS = stem_set(
    "factor parameter diameter perimeter vector sector operator indicator character"
)


def materials_in(text: str) -> Iterator[Token]:
    """Yield the materials. Each has its elements as its key: "O Zn" for zinc oxide and ZnO."""
    for match in MATERIAL.finditer(text):
        written = match[0].rstrip()
        if written.lower() in ANIONS:
            key = _of_word(written.lower())
        elif match["named"]:
            key = "" if VERB_LEAD.match(text.lower(), match.start()) else _of_name(written)
        else:
            key = (match["formula"] and _of_formula(written)) or _of_word(written.lower())
        if key:
            end = match.start() + len(written)
            yield Token(start=match.start(), end=end, kind="material", key=f"<{key}>")


def _of_name(name: str) -> str:
    elements: set[str] = set()
    for word in name.lower().split():
        anion = re.fullmatch(ANION, word)
        elements.update(ANIONS[anion[1]] if anion else [ELEMENTS.get(word, word)])
    return " ".join(sorted(elements))


def _of_formula(formula: str) -> str:
    """The key of a formula. Capitals alone, as in "NIH" or "S21", are an abbreviation."""
    elements = re.findall("[A-Z][a-z]?", formula)
    if not SYMBOLS.issuperset(elements) or formula in AMBIGUOUS:
        return ""
    counted = len(elements) > 1 and re.search(r"(?<!\d)[2-9₂-₉](?!\d)", formula)
    plural = len(elements) > 1 and formula[:-1].isupper() and formula.endswith("s")
    if (formula.isupper() and not counted and formula not in ("N2", "O2", "H2")) or plural:
        return ""
    return " ".join(sorted(set(elements)))


def _of_word(word: str) -> str:
    return SYNONYMS.get(word) or (word if word in COMMON or POLYMER.fullmatch(word) else "")


def is_part(word: str, key: str) -> bool:
    return key in PARTS or (bool(AGENT.fullmatch(word.lower())) and key not in NO_PARTS)


def is_proper_name(word: str) -> bool:
    """Whether it is a type number, a gene or an acronym, such as B1500A or cGMP."""
    return len(word) > 1 and any(each.isupper() or each.isdigit() for each in word[1:])

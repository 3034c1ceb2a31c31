"""Units as papers and patents write them, reduced to SI by Pint."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from patsynth_draft.review.tokens import word_set

# Pint knows many more, among them "has", "points" and "turns", which follow reference numerals.
PHYSICAL = word_set(
    """meter micron angstrom inch foot mile gram pound metric_ton dalton second minute hour day week
    month year hertz kelvin ampere ampere_hour volt ohm siemens farad henry coulomb tesla gauss
    oersted watt watt_hour joule calorie electron_volt newton pascal bar standard_atmosphere torr
    pound_force_per_square_inch millimeter_Hg liter cubic_centimeter gallon mole molar poise lux
    lumen candela gray sievert becquerel curie revolutions_per_minute"""
)
NOT_UNITS = word_set("a as at am in has was is its are mass dam pat fat cat mat hat had pin Tin")
SPELLINGS = {"hrs": "h", "mins": "min", "secs": "s", "Torr": "torr", "Ohm": "ohm", "KHz": "kHz"}
# Units that convert to no other, under the name by which they are compared.
NAMED = {
    name: spellings[0]
    for spellings in map(
        str.split,
        (
            *("% percent wt% vol% mol% at%", "fold times x \u00d7", "° deg degree degrees", "dB"),
            *("dBm", "dBi", "ppm", "ppb", "bit bits", "byte bytes", "cycle cycles", "bp", "kb"),
            *("nt", "kB KB", "MB", "GB", "TB", "bps", "kbps", "Mbps", "Gbps", "U units", "IU"),
            *("rad radians", "mrad", "pixel pixels px", "fps", "sccm", "CFU cfu", "bpm"),
        ),
    )
    for name in spellings
}
CELSIUS = re.compile(r"[\s-]?(?:[°º˚◦]\s?C|℃|degrees? (?:C|[Cc]elsius|centigrade))(?![A-Za-z])")
FAHRENHEIT = re.compile(r"[\s-]?(?:[°º˚]\s?F|℉|degrees? (?:F|Fahrenheit))(?![A-Za-z])")
NAME = r"(?:wt|vol|mol|at)\.? ?%|[%°]|\u00d7(?! ?\d)|[A-Za-zµμΩ\u2126Å\u212b]+"
POWER = (
    r"(?:\^|\*\*)?\{?[-\u2212\u2013⁻]?[1-4¹²³]\}?(?!\.?\d)"
    r"| (?:[23]|[-\u2212][1-3])(?= [^\w°%]| ?$)"
)
FIRST = re.compile(rf"(?P<join>[\s-]?)(?P<name>{NAME})(?P<power>{POWER})?(?![^\W_])")
NEXT = re.compile(rf"(?P<join> ?/ ?| per |[·⋅* ])(?P<name>{NAME})(?P<power>{POWER})?(?![^\W_])")
PLAIN_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺\u2212\u2013", "0123456789-+--", "^*{}() ")


@dataclass(frozen=True, slots=True)
class Unit:
    dimension: str = ""
    factor: float = 1.0
    offset: float = 0.0


def unit_at(text: str, start: int) -> tuple[Unit, int]:
    """The unit that follows a number, and where it ends."""
    kelvin = "[temperature]1"
    if found := CELSIUS.match(text, start):
        return Unit(kelvin, 1, 273.15), found.end()
    if found := FAHRENHEIT.match(text, start):
        return Unit(kelvin, 5 / 9, 459.67 * 5 / 9), found.end()
    powers, factor, end = Counter[str](), 1.0, start
    while (found := (NEXT if end > start else FIRST).match(text, end)) and (
        simple := _simple(found["name"])
    ):
        power = int((found["power"] or "1").translate(PLAIN_DIGITS))
        if end > start and found["join"] == " " and power > 0:
            break
        power *= -1 if found["join"].strip() in ("/", "per") else 1
        factor, end = factor * simple[0] ** power, found.end()
        powers.update({name: own * power for name, own in simple[1].items()})
    dimension = "".join(f"{name}{power}" for name, power in sorted(powers.items()) if power)
    return Unit(dimension or ("ratio" if powers else ""), factor), end


@lru_cache(maxsize=10_000)
def _simple(name: str) -> tuple[float, dict[str, int]] | None:
    """The factor and the dimensions of one unit, such as "kHz", if it is one."""
    if named := NAMED.get(re.sub("[. ]", "", name)):
        return 1.0, {named: 1}
    if name in NOT_UNITS:
        return None
    name = SPELLINGS.get(name, name).replace("\u2126", "Ω")
    for prefix, unit, _ in _registry().parse_unit_name(name.lower() if len(name) > 4 else name):
        if unit in PHYSICAL:
            base = _registry().Quantity(1.0, prefix + unit).to_base_units()
            return base.magnitude, {key: int(power) for key, power in base.dimensionality.items()}
    return None


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()

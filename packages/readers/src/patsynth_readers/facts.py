"""A patent's office, legal status, priority countries and citations, in each service's words."""

import re

from patsynth_readers.numbers import OFFICES
from patsynth_readers.values import items_of, remembering, text_of, ungrouped

OFFICE_NAMES = {
    "US": "united states, united states of america, usa, uspto, 美国, 米国, 미국",
    "EP": "epo, european patent office, europe, 欧洲专利局, 欧洲, 欧州, 유럽",
    "WO": "wipo, pct, 世界知识产权组织",
    "CN": "china, cnipa, 中国, 중국",
    "JP": "japan, jpo, 日本, 일본",
    "KR": "korea, south korea, republic of korea, kipo, 韩国, 韓国, 한국, 대한민국",
    "DE": "germany, deutschland, dpma, 德国, ドイツ, 독일",
    "FR": "france, 法国, フランス, 프랑스",
    "GB": "united kingdom, uk, 英国, 영국",
    "IN": "india, 印度",
    "RU": "russia, russian federation, 俄罗斯",
    "CA": "canada, 加拿大",
    "AU": "australia, 澳大利亚",
    "BR": "brazil, brasil, 巴西",
    "TW": "taiwan, 中国台湾, 台湾, 대만",
}
OFFICE_OF_NAME = {name: code for code, names in OFFICE_NAMES.items() for name in names.split(", ")}
COUNT = re.compile(r"\d{1,5}(?:[.,]0+)?|\d(?:[.,]\d+)?[Ee]\+0?[0-4]")
DIGIT = re.compile(r"\d")
COUNTRY = re.compile(r"[A-Z](?<![A-Za-z].)[A-Z](?![A-Za-z])")
# The first that fits counts, so "granted, then lapsed" is dead and "not yet granted" is pending.
STATUS_WORDS = {
    # A Chinese utility model that was given up for its twin patent lives on under that number.
    "unknown": r"unknown|undetermined|indeterminate|^避免?重复?授|未确认|不明",
    "dead": r"""dead|inactive|expir|lapse|abandon|withdraw|revo[kc]|ceased|discontinu|refus
        |(?<!final\ )reject|terminat|cancel|invalid(?!ation)|surrender|not?[\ -]in[\ -]force
        |not\ active|non-?payment|erloschen|zurück|nicht\ anhängig|déchu|retiré|rejeté|caduc
        |失效|无效(?!程序)|无权|未缴|撤回|撤销|驳回|放弃|终止|届满|期满|視為撤回
        |消滅|満了|取下|放棄|拒絶(?!理由)|却下|無効(?!審判)|失効|抹消|不納
        |소멸|거절|취하|포기|무효|만료|각하""",
    "granted": r"""(?<!not\ )(?<!yet\ )(?<!pre-)(?<!un)grant(?!.*intended)|patented|issued
        |registered|certified|restor|erteilt|délivré|concedid|(?<!未)授权|有权|有效|权利恢复
        |登録|有効|存続|등록""",
    "pending": r"""pending|examin|\bfiled|published|applied|grant|allow|accept|office\ action
        |final\ rejection|designated\ stage|anhängig(?!/)|en\ cours|审中|审查|实审|未授权|公开|公布
        |指定期内|審査|係属|公開|出願|공개|심사|출원""",
    "active": r"\bactive|\bvalid\b|(?<!/)in[\ -](force|kraft)|en\ vigueur|vigente",
    "alive": r"alive|\blive\b|anhängig/in\ kraft",
}
STATUSES = {status: re.compile(words, re.VERBOSE) for status, words in STATUS_WORDS.items()}
# A patent only moves on through these, so of two rows about it the further one is the newer.
STATUS_ORDER = (None, "unknown", "alive", "pending", "granted", "dead")


@remembering
def office_of(cell: object) -> str | None:
    """The two-letter code of an office that is given by its code or its name."""
    text = text_of(cell)
    return text.upper() if text.upper() in OFFICES else OFFICE_OF_NAME.get(text.casefold())


def countries_of(cell: object) -> tuple[str, ...]:
    """The offices in a list of countries or of priority numbers, in the cell's order."""
    text = text_of(cell)
    if not DIGIT.search(text):
        text = " ".join(office_of(item) or item for item in items_of(cell))
    codes = COUNTRY.findall(text)
    return tuple({code: None for code in codes if code in OFFICES})


@remembering
def status_of(cell: object) -> str | None:
    """The status in a cell, which may list events after it. The caller must resolve `active`."""
    items = (item[:200].casefold().replace("_", " ") for item in items_of(cell))
    found = (status for item in items for status, words in STATUSES.items() if words.search(item))
    return next(found, None)


@remembering
def count_of(cell: object) -> int | None:
    text = ungrouped(text_of(cell))
    return round(float(text.replace(",", "."))) if COUNT.fullmatch(text) else None

"""What the columns are called, by every service and in every language known here."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

# Best first. Case, accents, spaces and punctuation are ignored. A dot leads into a nested record.
PATENT_ALIASES = {
    "id": """
        publication number, display key, doc key, patent number, publication no, publication nr,
        pub no, pub number, patent no, patent nr, patent id, publication id, pn, document number,
        doc number, document id, doc id, publication, patent, veröffentlichungsnummer,
        publikationsnummer, patentnummer, numéro de publication, n° de publication,
        numéro de brevet, número de publicación, número de publicação, número da publicação,
        numero di pubblicazione, номер публикации, 公开(公告)号, 公开号, 公告号, 专利号, 公開番号,
        公報番号, 文献番号, 공개번호, id, identifier, application id, lens id, application number,
        application no, anmeldenummer, numéro de demande, 申请号, 出願番号, 출원번호, number,
        nummer, numéro, no, nr""",
    "title": """
        title english, title en, english title, title, patent title, invention title,
        title of invention, title text, title localized, biblio.invention_title, ti, titles,
        title original, title dwpi, titel, bezeichnung, titre, título, titolo, название, 标题,
        发明名称, 专利名称, 標題, 発明の名称, タイトル, 발명의 명칭, 제목""",
    "abstract": """
        abstract english, abstract en, english abstract, abstract, patent abstract, abstract text,
        abstract localized, ab, abstracts, abstract original, abstract dwpi, zusammenfassung,
        kurzfassung, abrégé, résumé, resumen, resumo, riassunto, реферат, 摘要, 要約, 요약, 초록,
        summary, text""",
    "claim": """
        first claim, claim 1, claim, main claim, independent claim, independent claims, claims,
        claim text, claims text, claims localized, hauptanspruch, anspruch, ansprüche,
        revendication, revendications, reivindicaciones, reivindicações, rivendicazioni,
        首项权利要求, 权利要求, 請求項, 請求の範囲, 대표청구항, 청구항""",
    "labels": """
        labels, label, categories, category, tags, tag, classes, class, topics, topic, kategorien,
        kategorie, catégories, catégorie, étiquettes, categorías, categoría, etiquetas, 标签, 类别,
        技术分类, ラベル, カテゴリ, 라벨""",
    "sublabels": """
        subcategories, subcategory, sublabels, sublabel, subtopics, subtopic, unterkategorie,
        sous-catégorie, subcategoría""",
    "codes": """
        codes, cpc, cpcs, cpc classifications, cpc classification, cpc codes, cpc code,
        cpc current, cpc class, cpc classes, cpc group, cpc labels, cooperative patent
        classification, biblio.classifications_cpc, cpc分类号, ipc, ipcs, ipcr,
        ipcr classifications, ipc classifications, ipc classification, ipc codes, ipc code,
        ipc current, ipc class, ipc classes, ipcr labels, ip, international classification,
        international patent classification, biblio.classifications_ipcr, ipc/cpc, cpc/ipc, cib,
        cip, ipk, мпк, ipc分类号, 国際特許分類, ipc분류, main cpc, main ipc, ipc主分类号""",
    "family": """
        family, family id, family number, simple family id, simple family number,
        docdb family id, patent family id, inpadoc family id, familiennummer, numéro de famille,
        número de familia, 简单同族编号, ファミリー番号""",
    "year": """
        year, publication year, publication date, date published, pub date, published,
        patent date, pd, date, jahr, veröffentlichungsdatum, année, date de publication, año,
        fecha de publicación, data de publicação, 公开(公告)日, 公开日, 公開日, 공개일자,
        grant date, application date, filing date, priority date""",
    "applicants": """
        applicants, applicant, assignees, assignee, assignee/applicant, applicant/assignee,
        current assignee, original assignee, assignee harmonized, applicant name, assignee name,
        biblio.parties.applicants, ae, owners, owner, company, anmelder, demandeurs, demandeur,
        déposants, déposant, solicitantes, solicitante, requerentes, depositante, заявитель,
        [标]当前申请(专利权)人, 当前申请(专利权)人, 申请(专利权)人, 申请人, 出願人, 출원인""",
}
SYNTHETIC_ALIASES = PATENT_ALIASES | {
    "generator": "generator",
    "strategy": "strategy",
    "prompt_family": "prompt family",
    "source_ids": "source ids, source id",
}
TAXONOMY_ALIASES = {
    "label": """
        label, label id, id, code, label code, labels, category, class, tag, path, kategorie,
        catégorie, categoría, 标签""",
    "sublabels": PATENT_ALIASES["sublabels"],
    "name": "name, label name, title, bezeichnung, nom, nombre, nome, 名称",
    "parent": """
        parent, parent label, parent id, parent code, parent category, broader, oberbegriff, padre,
        上级""",
    "description": "description, definition, scope, scope note, beschreibung, descripción, 描述",
}
# Derwent's tags could as well be an analyst's labels, so they count only beside its title tag.
FIELD_TAGS = {"ab", "ip", "pd", "ae"}
REMARK = re.compile(r"\s*[(\[][^()\[\]]*[)\]]\s*$")


class Column(NamedTuple):
    """`path` holds the keys that lead into a nested cell."""

    position: int
    name: str
    path: tuple[str, ...] = ()


def header_key(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def named_columns(header: Sequence[str], wanted: str) -> list[Column]:
    """The columns that the user named: one header, a dotted path, or headers between commas."""
    for spell in (str.strip, header_key):
        for position, name in enumerate(header):
            if spell(name) and spell(name) == spell(wanted):
                return [Column(position, name)]
    if "," in wanted:
        found = [named_columns(header, each) for each in wanted.split(",")]
        return [column for each in found for column in each] if all(found) else []
    top, *path = wanted.split(".")
    return [Column(header.index(top), wanted, tuple(path))] if path and top in header else []


def find_columns(
    header: Sequence[str], aliases: Mapping[str, str], named: Mapping[str, str]
) -> dict[str, list[Column]]:
    """Each field's columns, best first. A field that is named as nothing has none."""
    chosen = {field: named_columns(header, wanted) for field, wanted in named.items()}
    taken = {column.position for each in chosen.values() for column in each if not column.path}
    by_key: dict[str, list[Column]] = {}
    for position, name in enumerate(header):
        if position not in taken:
            for key in _spellings(name):
                by_key.setdefault(key, []).append(Column(position, name))
    if "ti" not in by_key:
        by_key = {key: columns for key, columns in by_key.items() if key not in FIELD_TAGS}
    for field, names in aliases.items():
        if not chosen.get(field) and named.get(field) != "":
            chosen[field] = _ranked(names, by_key)
    return {field: chosen[field] for field in aliases if chosen.get(field)}


def _spellings(name: str) -> set[str]:
    """`Title (original)` is a title too, and `Label 2` a label."""
    key = header_key(name)
    spellings = {key, header_key(REMARK.sub("", name[:200]))}
    if (stem := key.rstrip("0123456789")) in dict(_parsed(PATENT_ALIASES["labels"])):
        spellings.add(stem)
    return spellings


def _ranked(names: str, by_key: Mapping[str, list[Column]]) -> list[Column]:
    found = (
        Column(column.position, ".".join((column.name, *path)), path)
        for key, path in _parsed(names)
        for column in sorted(by_key.get(key, ()), key=lambda each: header_key(each.name) != key)
    )
    return list(dict.fromkeys(found))


@lru_cache
def _parsed(names: str) -> list[tuple[str, tuple[str, ...]]]:
    paths = (name.strip().split(".") for name in names.split(","))
    return [(header_key(top), tuple(path)) for top, *path in paths]

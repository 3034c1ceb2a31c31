"""What the columns are called, by every service and in every language known here.

The names of a field stand best first. Case, accents, spaces, punctuation, a remark in brackets
and a word for the language are ignored. A dot leads into a nested record.
"""

LEVELS = ("sublabels", "level 3", "level 4", "level 5")
LEVEL_NAMES = """
    level {0}, l{0}, lvl {0}, tier {0}, category level {0}, level {0} category, label level {0},
    level {0} label, class level {0}, taxonomy level {0}, technology level {0}, level {0} name,
    category l{0}, {1} level, {1} level category, ebene {0}, niveau {0}, nivel {0}, {2}级分类,
    {2}级分支, {2}级技术分支, {2}级技术, {2}级, {3}분류, {4}分類, {4}分类, {4}类"""
SUB_NAMES = """
    {0}categories, {0}category, {0}labels, {0}label, {0}topics, {0}topic, {0}cluster, {0}segment,
    {0}theme, {0}technology, {0}field, {0}domain, {0}area, {0}categoría, {1}kategorie,
    {2}catégorie"""


def _level(depth: int) -> str:
    ordinal = ("first", "second", "third", "fourth", "fifth")[depth - 1]
    signs = (each[depth - 1] for each in ("一二三四五", "대중소세극", "大中小細微"))
    names = LEVEL_NAMES.format(depth, ordinal, *signs)
    prefixes = (each * (depth - 1) for each in ("sub", "unter", "sous"))
    return names if depth == 1 else f"{SUB_NAMES.format(*prefixes)}, {names}"


LEVEL_ALIASES = {name: _level(depth) for depth, name in enumerate(LEVELS, start=2)}
PUBLICATION_NUMBERS = """
    publication number, display key, doc key, patent number, publication no, publication nr,
    pub no, pub number, patent no, patent nr, patent id, publication id, pn, document number,
    doc number, document id, doc id, publication, patent, publication numbers, patent numbers,
    patent/publication no, patent/publication number, publication/patent number, record number,
    standardized publication numbers, family publication details,
    publication data including kind & date, pgpub id, publn nr, veröffentlichungsnummer,
    publikationsnummer, patentnummer, numéro de publication, n° de publication, numéro de brevet,
    número de publicación, número de publicação, número da publicação, numero di pubblicazione,
    номер публикации, 公开(公告)号, 公开号, 公告号, 专利号, 授权公告号, 文献番号, 公開番号,
    公報番号, 公告番号, 登録番号, 문헌번호, 공개번호, 공개번호/공표/재공표, 공고번호, 등록번호,
    grant number, registration number"""
# These number a database's records, so no office belongs before them.
DATABASE_KEYS = "pat publn id, appln id, lens id"
APPLICATION_NUMBERS = """
    application number, application no, application nr, application num, appl no, app no,
    appln nr, appln nr epodoc, appln nr original, anmeldenummer, numéro de demande,
    número de solicitud, número do pedido, 申请号, 出願番号, 출원번호"""
# Written by the service and not by the applicant, or more than an abstract.
STAND_INS = "title dwpi, dwpi title, abstract dwpi, dwpi abstract, summary, text, snippet"
PRIORITY_NUMBERS = """
    priority numbers, priority number, priority data, priorities data, priority details,
    priorities, priority, pi, priorität, 优先权号, 优先权信息, 优先权, 優先権, 우선권 번호"""
FURTHER_CODES = """
    cpca, cpc additional, ipc secondary / additional classes, ipc secondary classes,
    ipc-neben-/indexklassen, ipc-nebenklassen, further cpc, further ipc, secondary ipc"""

PATENT_ALIASES = {
    "id": f"""
        {PUBLICATION_NUMBERS}, id, identifier, application id, {DATABASE_KEYS},
        {APPLICATION_NUMBERS}, number, nummer, numéro, no, nr""",
    "kind": "kind, kind code, publication kind, publication kind code, publn kind, appln kind, kc",
    "office": """
        jurisdiction, publication country, publication country code, authority, patent office,
        office, publn auth, appln auth, 국가코드, 公开国别, 受理局, country code, country, land,
        pays, país, 国家, 国名, 국가""",
    "title": """
        title, patent title, invention title, title of invention, title of the invention,
        title text, title localized, biblio.invention_title, ti, titles, invention name,
        application title, appln title, title dwpi, dwpi title, titel, bezeichnung,
        bezeichnung/titel, titre, título, titolo, название, 标题, 发明名称, 专利名称, 標題,
        発明の名称, 発明等の名称, タイトル, 발명의 명칭, 제목, 名称""",
    "abstract": """
        abstract, patent abstract, abstract text, abstract localized, ab, abstracts,
        application abstract, appln abstract, abstract dwpi, dwpi abstract, zusammenfassung,
        kurzfassung, abrégé, résumé, resumen, resumo, riassunto, реферат, 摘要, 要約, 요약, 초록,
        summary, text, snippet""",
    "claim": """
        first claim, claims first, claim 1, claim, main claim, independent claim,
        independent claims, claims, claim text, claims text, claims localized, hauptanspruch,
        anspruch, ansprüche, revendication, revendications, reivindicaciones, reivindicações,
        rivendicazioni, 首项权利要求, 首权, 第一权利要求, 独立权利要求, 权利要求, 权利要求书,
        請求項, 請求の範囲, 特許請求の範囲, 대표청구항, 독립청구항, 청구항""",
    "labels": f"""
        labels, label, categories, category, tags, tag, classes, class, topics, topic, kategorien,
        kategorie, catégories, catégorie, étiquettes, categorías, categoría, etiquetas, 标签, 类别,
        技术分类, ラベル, カテゴリ, 라벨, 기술분류, 技術分類, 사용자태그, main category,
        {_level(1)}""",
    **LEVEL_ALIASES,
    "codes": """
        codes, cpc, cpcs, cpc classifications, cpc classification, cpc codes, cpc code,
        cpc current, cpc class, cpc classes, cpc group, cpc labels, cooperative patent
        classification, cpc cooperative classification, biblio.classifications_cpc, cpci,
        cpc inventive, cpc at issue, cpc subgroup id, cpc group id, current cpc all,
        original cpc all, cpc current dwpi, gemeinsame patentklassifikation, cpc分类号, cpc분류,
        ipc, ipcs, ipcr, ipcr classifications, ipc classifications, ipc classification, ipc codes,
        ipc code, ipc current, ipc class, ipc classes, ipcr labels, ip,
        international classification, international patent classification,
        ipc international classification, biblio.classifications_ipcr, current ipc all,
        original ipc all, ipc current dwpi, ipc/cpc, cpc/ipc, cib, cip, ipk, мпк, ipc分类号,
        国際特許分類, ipc분류, fi, main cpc, current cpc main, original cpc main, main ipc,
        current ipc main, original ipc main, ipc main class, ipc-hauptklasse, ipc主分类号,
        ipc主分类""",
    "further codes": FURTHER_CODES,
    "family": """
        family, family id, family number, simple family id, simple family number,
        docdb family id, patent family id, questel unique family id, epo패밀리 id,
        wips패밀리 id, inpadoc family id, familiennummer, numéro de famille, número de familia,
        简单同族编号, 简单同族id, ファミリー番号""",
    "members": """
        simple family members, families.simple_family.members, simple family, family members,
        patent family members, patent family, dwpi family members, family publication details,
        inpadoc family members, inpadoc family, extended family members, familienmitglieder,
        简单同族, 简单同族成员, inpadoc同族, 扩展同族, epo패밀리 문헌번호, wips패밀리 문헌번호,
        패밀리정보""",
    "year": "year, jahr, année, año, ano, 年份, 年, 연도",
    "priority_year": f"""
        priority year, earliest priority year, earliest priority date, earliest priority,
        earliest patent priority date, priority date earliest, priority year earliest,
        priority date earliest dwpi, first priority date, oldest priority date,
        earliest filing date, earliest filing year, priority date, priority dates,
        biblio.priority_claims.earliest_claim.date, prioritätsdatum, date de priorité,
        fecha de prioridad, 最早优先权日, 优先权日, 最先優先日, 優先日, 최우선출원일, 우선권 주장일,
        {PRIORITY_NUMBERS}""",
    "filing_year": """
        filing year, application year, filing date, application date, filing/creation date,
        date of application, date of filing, date filed, filed, application filing date, app date,
        appln filing date, appln filing year, earliest application date, application dates,
        biblio.application_reference.date, applications.app_date, application.filing_date, ad,
        anmeldedatum, anmeldetag, date de dépôt, fecha de solicitud, data de depósito,
        data do depósito, дата подачи заявки, 申请日, 申请年, 申请年份, 出願日, 出願年,
        출원일자, 출원일, 출원년도""",
    "publication_year": """
        publication year, publication date, date published, pub date, pub year, published,
        published date, 公开年份,
        patent date, patent year, publication/issue date, publication dates, publn date,
        family publication details, publication data including kind & date, pd,
        veröffentlichungsdatum, date de publication, fecha de publicación, data de publicação,
        дата публикации, 公开(公告)日, 公开日, 公知日, 公開日, 공개일자, 공개일, 공고일자,
        earliest publication date, earliest publication, earliest publn date, earliest publn year,
        grant date, grant year, issue date, 授权公告日, 登録日, 등록일자, 등록일""",
    "date": "date, datum, fecha, 日期",
    "legal_status": """
        legal_status.patent_status, legal status, legal status current, current legal status,
        legal status & events, simple legal status, patent status, application status,
        family legal status, legal state, family legal state, dead/alive, alive/dead,
        inpadoc legal status, status, rechtsstand, verfahrensstand, statut, statut juridique,
        estado, 法律状态/事件, 当前法律状态, 法律状态, 简单法律状态, 专利有效性, ステージ,
        権利状況, 生死情報, 법적상태, 상태정보, 행정상태""",
    "priority_countries": f"""
        priority countries, priority country, priority country code, priority country/region,
        earliest priority country, priority country earliest,
        biblio.priority_claims.claims.jurisdiction, 优先权国家/地区, 优先权国家, 优先权国别,
        優先権主張国, 우선권 국가, 최우선출원국가, {PRIORITY_NUMBERS}""",
    "citations": """
        cited by patent count, cited by count, cited count, count of citing patents,
        count of cited by patents, citing patents count, forward citations, forward citation count,
        number of forward citations, times cited, cited by, nb citing docdb fam,
        patent num cited by us patents, biblio.cited_by.patent_count, citations, citation count,
        被引用专利数量, 被引证次数, 被引用次数, 被引次数, 被引用回数, 被引用数, 피인용 문헌 수,
        피인용 횟수""",
    "applicants": """
        applicants, applicant, assignees, assignee, assignee/applicant, applicant/assignee,
        applicant/owner, current assignee, current assignees, original assignee,
        standardized current assignee, assignee standardized, optimized assignee,
        assignee original, assignee dwpi, assignee harmonized, applicant name, assignee name,
        assignee organization, disambig assignee organization, biblio.parties.applicants, ae,
        owners, owner, company, anmelder, anmelder/inhaber, demandeurs, demandeur, déposants,
        déposant, solicitantes, solicitante, requerentes, depositante, заявитель,
        [标]当前申请(专利权)人, 当前申请(专利权)人, 申请(专利权)人, 申请人, 标准化申请人,
        当前权利人, 出願人, 出願人/権利者, 출원인, 현재권리자""",
}
SYNTHETIC_ALIASES = PATENT_ALIASES | {
    "generator": "generator",
    "strategy": "strategy",
    "prompt_family": "prompt family",
    "source_ids": "source ids, source id",
}
TAXONOMY_ALIASES = {
    "label": f"""
        label, label id, id, code, label code, labels, category, class, tag, path, kategorie,
        catégorie, categoría, 标签, categories, main category, topic, category 1, {_level(1)}""",
    **{
        name: f"{names}, category {depth}"
        for depth, (name, names) in enumerate(LEVEL_ALIASES.items(), start=2)
    },
    "name": "name, label name, title, bezeichnung, nom, nombre, nome, 名称",
    "parent": """
        parent, parent label, parent id, parent code, parent category, broader, oberbegriff, padre,
        上级""",
    "query": """
        query, queries, search query, search string, search, search terms, search strategy,
        boolean query, keywords, keyword, terms, suchbegriffe, suchanfrage, stichwörter, mots-clés,
        requête, palabras clave, 检索式, 关键词, 検索式, キーワード, 검색식, 키워드""",
    # `patsynth topics` writes these for people to read.
    "unread": "patents, examples",
    "description": "description, definition, scope, scope note, beschreibung, descripción, 描述",
}

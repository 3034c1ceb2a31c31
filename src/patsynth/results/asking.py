"""`predict --ask`: the LLM decides the patents that the classifier is least sure of."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from patsynth.decisions.llm_answers import by_family
from patsynth.decisions.llm_asker import Asker
from patsynth.project import Project, paths
from patsynth.project.params import Params, named_llm
from patsynth.project.store import open_experiment
from patsynth.results.answered import is_projects_model, open_store, score_matrix, training_patents
from patsynth.results.sorted_rows import SortedRow
from patsynth.results.sorting import Sorting
from patsynth.results.spool import Spool, spooling
from patsynth_core.arrays import Bools, Integers
from patsynth_core.errors import SettingsError
from patsynth_core.files import cache_folder
from patsynth_core.memo import Memo
from patsynth_core.progress import note
from patsynth_experiment.correction import Said, ask_in_rounds
from patsynth_gen.engines import open_engine
from patsynth_gen.engines.backend import require_engine
from patsynth_gen.engines.budget import cache_advice
from patsynth_gen.labelling import Answer, fault_counts
from patsynth_gen.settings import GeneratorSettings
from patsynth_train.model import DOCUMENTS_AT_ONCE

CAPS = ("max_cost", "max_total_tokens")
PRICES = [name for name in GeneratorSettings.model_fields if name.endswith("_price_per_million")]


@dataclass(frozen=True)
class Asking:
    """Has an LLM decide a `share` of a file's undecided families, counting its earlier answers."""

    share: float
    sorting: Sorting
    asker: Asker

    def decide(self, rows: Iterable[SortedRow]) -> Iterator[SortedRow]:
        """The rows in their order. They wait on disk until all answers are there."""
        sorting, store, settings = self.sorting, self.asker.store, self.asker.labeller.settings
        with spooling() as spool, closing(self.asker.engine) as engine:
            is_open, labels, failed = [], {}, dict[int, Answer]()
            for row in rows:
                spool.append(row)
                is_open.append(row.is_open)
                labels[row.position] = row.labels
            if store.hurts(settings.model):
                note(
                    f"Warning: a run showed that asking {settings.model} hurts, so it is not asked."
                )
            else:
                failed = self._ask(spool, is_open, sorting.matching(labels))
                cost = f", costing {engine.usage.cost:.2f}" * settings.has_prices
                note(
                    f"{engine.usage.requests:,} new replies{cost}."
                    + cache_advice(settings, engine.usage)
                )
            waiting = map(spool.__getitem__, range(len(spool)))
            for row in sorting.answered(waiting, store):
                answer = failed.get(row.position)
                yield replace(row, ask_failed=answer.fault) if answer else row
        if faults := fault_counts(list(failed.values())):
            note(f"These got no answer, and keep the classifier's labels: {faults}.")

    def _ask(self, spool: Spool, is_open: list[bool], matches: Bools) -> dict[int, Answer]:
        """Ask in rounds, and return the failed answers by position.

        Families that `--where` leaves out, or that were delivered earlier, are not asked about.
        """
        asker, sorting = self.asker, self.sorting
        delivered = sorting.since.rows if sorting.since else {}
        families = {
            family: [at for at in rows if is_open[at]]
            for family, rows in sorting.families.items()
            if sorting.patents[rows[0]] not in delivered and matches[rows].any()
        }
        candidates = {family: rows[0] for family, rows in families.items() if rows}
        positions = list(candidates.values())
        model, settings, failed = sorting.sorter.model, asker.labeller.settings, {}
        own = [x for x in asker.store.deciding() if x.was_asked and x.asker == asker.name]
        decisions = sorting.sorter.decisions
        answered = by_family(own, decisions.table)
        patents = [
            answered[family].patent if family in answered else sorting.documents[at]
            for family, at in candidates.items()
        ]
        stored, before = asker.stored(patents), [x in answered for x in candidates]
        earlier = {at: x.row(model.taxonomy) for at, x in enumerate(stored) if x and before[at]}
        again = [at for at, each in enumerate(stored) if before[at] and not each]
        wanted = round(self.share * len(positions))
        # An answer still counts toward the share after a person has decided its patent.
        paid = len(answered.keys() & families.keys() & decisions.families.keys())
        count = max(0, wanted - paid - sum(before))
        place = f"at {settings.url}" if settings.url else "on this machine"
        note(
            f"Asking {settings.model} {place} about {len(again[:wanted]) + count:,} patents. "
            f"{len(earlier):,} have its answer already."
        )

        def ask(rows: Integers) -> Said:
            answers = asker.answers(
                [patents[x] for x in rows], [stored[x] for x in rows], was_asked=True
            )
            pairs = list(zip(rows.tolist(), answers, strict=True))
            failed.update({positions[row]: each for row, each in pairs if each.fault})
            return {
                row: np.array([x in each.labels for x in model.labels], dtype=np.float32)
                for row, each in pairs
                if not each.fault
            }

        earlier |= ask(np.array(again[:wanted], dtype=int))
        if count:
            scores = score_matrix(model.taxonomy, (spool[at].prediction for at in positions))
            blocks = np.array_split(positions, 1 + len(positions) // DOCUMENTS_AT_ONCE)
            texts = ([sorting.documents[at].text for at in block] for block in blocks)
            embeddings = np.vstack(list(map(model.embed, texts)))
            ask_in_rounds(embeddings, scores, count, ask, earlier, training_patents(sorting.sorter))
        return failed


def open_asking(
    project: Project, share: float, sorting: Sorting, url: str | None, model: str | None
) -> Asking:
    """Prepare to ask. In the model's project, requests are those that `run` measured.

    `project` is the one that the user works in. A model from elsewhere may not choose the server.
    """
    params, sorter = project.params if project.exists else None, sorting.sorter
    settings, experiment = _settings(params, url, model), None
    require_engine(settings)
    is_own = params and is_projects_model(sorter) and sorter.project.folder.samefile(project.folder)
    needed = paths.EDITED_TEXTS, paths.SPLIT / "former_pool.jsonl"
    if is_own and all((project / path).exists() for path in needed):
        experiment = open_experiment(project)
    memo = Memo(project.memo_path if params else cache_folder() / "memo.sqlite")
    engine, store = open_engine(settings, memo), open_store(sorter)
    asker = Asker(project, store, engine, settings, sorter.taxonomy, experiment)
    return Asking(share, sorting, asker)


def _settings(params: Params | None, url: str | None, model: str | None) -> GeneratorSettings:
    """A model that the project knows keeps its settings. Any other stays under its caps."""
    _, own = (params and params.consulted) or (None, None)
    if not (url or model):
        if own is None:
            raise SettingsError(
                "--ask needs an LLM, and this folder has no project with one. Name it with "
                "--url http://host:port/v1 --llm NAME."
            )
        return own
    named, entries = named_llm(url, model), params.generators.values() if params else ()
    known = [each for each in (own, *entries) if isinstance(each, GeneratorSettings)]
    servers = [each for each in (params.models.values() if params else ()) if each.url]
    same = next((x for x in known if (x.url, x.model) == (named.url, named.model)), None)
    if same:
        named = same
    elif neighbour := next((each for each in servers if each.url == named.url), None):
        named = named.model_copy(update={"api_key_env": neighbour.api_key_env})
    elif servers and not named.is_openai:
        # OPENAI_API_KEY then holds the key of the project's own server.
        named = named.model_copy(update={"api_key_env": None})
    capped = next(
        (x for x in (named, own, *servers) if x and (x.max_cost or x.max_total_tokens)), named
    )
    if capped is named or not named.url:
        return named
    prices = () if named.has_prices else PRICES
    note(
        f"The caps of {capped.model} hold for {named.model} too{', at its prices' * bool(prices)}."
    )
    return named.model_copy(update={name: getattr(capped, name) for name in (*CAPS, *prices)})

"""Labelled patents divided so that no family and no near copy lies on two sides."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from pydantic import Field, NonNegativeInt

from patsynth_core.arrays import Bools, Integers
from patsynth_core.documents import Document, SyntheticDocument
from patsynth_core.errors import InputError
from patsynth_core.memo import stable_seed
from patsynth_core.rounds import FOLD, TEST, TRAIN, VALIDATION, HeldOut, Round, plan_rounds
from patsynth_core.settings import Section
from patsynth_core.taxonomy import Taxonomy

FEWEST_FOLDS = 3
# With fewer families that are a fair test, no accuracy is stated.
FEWEST_MEASURED = 5


class SplitSettings(Section):
    seed: NonNegativeInt = 0
    cross_validate_below: NonNegativeInt = 1000
    folds: int = Field(default=5, ge=3, le=20)
    validation_share: float = Field(default=0.15, gt=0, lt=0.5)
    test_share: float = Field(default=0.15, gt=0, lt=0.5)
    near_copy: float = Field(default=0.95, ge=0.5, le=1)


@dataclass(frozen=True, kw_only=True)
class Split:
    """The labelled patents, and by id where each belongs.

    `group_of` numbers the families, and also covers patents that were left out. `fold_of` covers
    the user's own patents wherever some of them are held out, by folds or by a cut. `batch_of`
    counts the deliveries of labels. `leaks` says how many patents left each role for a relative.
    """

    documents: list[Document]
    part_of: dict[str, str]
    group_of: dict[str, int]
    fold_of: dict[str, str] = field(default_factory=dict)
    batch_of: dict[str, int] = field(default_factory=dict)
    leaks: dict[str, int] = field(default_factory=dict)

    @cached_property
    def rounds(self) -> list[Round]:
        return plan_rounds(set(self.part_of.values()))

    @cached_property
    def _part_of_group(self) -> dict[int | None, str]:
        return {self.group_of[each]: part for each, part in self.part_of.items()}

    @cached_property
    def first_folds(self) -> list[str]:
        """The folds that the first delivery of labels reached."""
        first = min((self.batch_of[each] for each in self.fold_of), default=0)
        return sorted({fold for each, fold in self.fold_of.items() if self.batch_of[each] == first})

    def part(self, *names: str | None) -> list[Document]:
        """The documents of the parts, part by part."""
        return [each for name in names for each in self.documents if self.part_of[each.id] == name]

    @property
    def trainable(self) -> list[Document]:
        return [each for each in self.documents if self.part_of[each.id] not in (VALIDATION, TEST)]

    @property
    def has_negatives(self) -> bool:
        """Whether people gave "no label" to a patent that may be trained on."""
        return not all(each.labels for each in self.trainable)

    @property
    def supplied(self) -> list[Document]:
        """The patents of the user's validation and test files, which are never trained on."""
        return [each for each in self.part(VALIDATION, TEST) if each.id not in self.fold_of]

    @property
    def tested(self) -> list[Document]:
        """The documents that the rounds test on, in the order of the rounds."""
        return self.part(*(each.test for each in self.rounds))

    @property
    def is_measured(self) -> bool:
        """Whether enough of the tested patents are a fair test, and one of them has a label."""
        fair = [each for each in self.tested if each.is_fair]
        has_label = any(each.labels or self.part_of[each.id] == TEST for each in fair)
        return has_label and len({self.group_of[each.id] for each in fair}) >= FEWEST_MEASURED

    def validated(self, each: Round) -> list[Document]:
        """The documents that make a round's choices."""
        return self.part(*(part for _, part in each.tuning))

    def scored(self, documents: Sequence[Document], taxonomy: Taxonomy) -> Bools:
        """Mark, by patent and label, the answers that a classifier may be scored against.

        The few patents asked about a new label were mostly sought out for it, so a label counts
        only once half of all patents were.
        """
        is_known = 2 * taxonomy.asked(self.documents).sum(axis=0) >= len(self.documents)
        is_fair = np.array([each.is_fair for each in documents], dtype=bool)
        return np.asarray(taxonomy.asked(documents) & is_known & is_fair[:, None])

    def families(self, documents: Sequence[Document]) -> Integers:
        return np.array([self.group_of[each.id] for each in documents], dtype=int)

    def own_folds(self, settings: SplitSettings) -> dict[str, str]:
        """The fold of each of the user's own patents, also where the run holds none of them out."""
        own = self.trainable
        return self.fold_of or _folds(
            own, _places(own, self.group_of, settings), self.group_of, settings
        )

    def parts_behind(self, document: Document) -> set[str]:
        """The parts that hold the document's family, or that of a patent it was made from."""
        ids = document.source_ids if isinstance(document, SyntheticDocument) else (document.id,)
        parts = (self._part_of_group.get(self.group_of.get(each)) for each in ids)
        return set(filter(None, parts))

    def may_train_on(self, document: Document, held_out: HeldOut) -> bool:
        return self.parts_behind(document).isdisjoint({VALIDATION, TEST, *held_out})

    def pooled(self, labelled: Sequence[Document], *, keep_training: bool = False) -> "Split":
        """This split with folds in place of a cut, so that the last round trains on everything.

        `labelled` brings back the labels that were hidden. With `keep_training`, only the patents
        that were held out go to folds.
        """
        folds = {
            each: fold
            for each, fold in self.fold_of.items()
            if not (keep_training and self.part_of[each] == TRAIN)
        }
        whole = {each.id: each for each in labelled if each.id in folds}
        documents = [whole.get(each.id, each) for each in self.documents]
        return replace(self, documents=documents, part_of=self.part_of | folds)


def split_documents(
    batches: Sequence[Sequence[Document]],
    settings: SplitSettings,
    *,
    validation: Sequence[Document] = (),
    test: Sequence[Document] = (),
    pool: Sequence[Document] = (),
) -> Split:
    """Divide the labelled patents. A validation or test set that is not given is cut from them.

    `batches` has those in the order of their arrival. `pool` is only sorted into the families.
    Where it can stand in for them, patents that are too few to be held out all train.
    """
    from patsynth_core.near_copies import family_groups

    documents = [each for batch in batches for each in batch]
    labelled = [*documents, *validation, *test]
    roles = [TRAIN] * len(documents) + [VALIDATION] * len(validation) + [TEST] * len(test)
    groups = family_groups([*labelled, *pool], settings.near_copy).tolist()
    group_of = dict(zip((each.id for each in (*labelled, *pool)), groups, strict=True))
    # The last role wins a family, so the test set stays whole and training gives way.
    owner = dict(zip(groups, roles, strict=False))
    part_of = {
        each.id: role
        for each, role in zip(labelled, roles, strict=True)
        if owner[group_of[each.id]] == role
    }
    leaks = Counter(roles) - Counter(part_of.values())

    own = [each for each in documents if each.id in part_of]
    places, has_label = _places(own, group_of, settings), any(each.labels for each in own)
    is_cold = bool(pool) and not (has_label and len(places) >= FEWEST_MEASURED)
    if not (has_label or is_cold):
        raise InputError(
            f"No labelled patent is left to train on ({leaks[TRAIN]} share a family or their text "
            "with the validation or test file). Give --documents a file of other labelled patents."
        )
    fold_of = {}
    missing = [part for part in (TEST, VALIDATION) if part not in part_of.values()]
    if missing and not is_cold:
        fold_of = _folds(own, places, group_of, settings)
        is_small = len(places) < settings.cross_validate_below
        for each in own:
            place = places[group_of[each.id]]
            part_of[each.id] = fold_of[each.id] if is_small else _cut(place, missing, settings)
        parts = set(part_of.values())
        if len(places) < FEWEST_FOLDS or not (is_small or parts >= {TRAIN, *missing}):
            raise InputError(
                f"The {len(own)} labelled patents form only {len(places)} families of near "
                "copies, too few to tell how good a classifier is. Label more patents."
            )
    return Split(
        documents=[each for each in labelled if each.id in part_of],
        part_of=part_of,
        group_of=group_of,
        fold_of=fold_of,
        batch_of={each.id: number for number, batch in enumerate(batches) for each in batch},
        leaks=dict(leaks),
    )


def place_of(document: Document, settings: SplitSettings) -> float:
    """A number from 0 to 1 that depends on the letters of its text alone."""
    return (
        stable_seed(settings.seed, "".join(filter(str.isalnum, document.text.casefold()))) / 2**31
    )


def _places(
    own: Sequence[Document], group_of: dict[str, int], settings: SplitSettings
) -> dict[int, float]:
    """Each family's place from 0 to 1, drawn from the text of its oldest member.

    Stratifying would look at the other patents and their labels, and so move a family whenever a
    label is added or corrected. Only families too few to reach three folds are spaced evenly.
    """
    places: dict[int, float] = {}
    for each in own:
        places.setdefault(group_of[each.id], place_of(each, settings))
    if len({int(place * settings.folds) for place in places.values()}) < FEWEST_FOLDS:
        return {group: (number + 0.5) / len(places) for number, group in enumerate(places)}
    return places


def _folds(
    own: Sequence[Document],
    places: dict[int, float],
    group_of: dict[str, int],
    settings: SplitSettings,
) -> dict[str, str]:
    return {x.id: f"{FOLD}{1 + int(places[group_of[x.id]] * settings.folds)}" for x in own}


def _cut(place: float, missing: Sequence[str], settings: SplitSettings) -> str:
    for part in missing:
        place -= settings.test_share if part == TEST else settings.validation_share
        if place < 0:
            return part
    return TRAIN

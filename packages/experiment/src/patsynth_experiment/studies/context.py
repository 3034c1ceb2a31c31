"""What a study works with."""

from collections.abc import Callable, Iterator

from patsynth_core.documents import Document, SyntheticDocument
from patsynth_core.embeddings import Embedder
from patsynth_core.memo import Memo
from patsynth_core.progress import note
from patsynth_experiment.experiment import Experiment, Store
from patsynth_experiment.settings import ExperimentSettings


class StudyContext(Experiment):
    """An experiment for the study `name`. `real_patents` gives all, beyond the run's sample."""

    def __init__(
        self,
        params: ExperimentSettings,
        store: Store,
        memo: Memo,
        name: str,
        real_patents: Callable[[], list[Document]],
    ) -> None:
        super().__init__(params, store, memo)
        self.name, self.notes = name, list[str]()
        self.real_patents = real_patents

    def skip(self, reason: str) -> None:
        if (line := f"Skipped: {reason}") not in self.notes:
            self.notes.append(line)
            note(line)

    def embedder(self, classifier: str) -> Embedder:
        return Embedder(self.params.classifiers[classifier].embedder, self.memo)

    def corpora(self, ratio: str) -> Iterator[tuple[str, str, list[SyntheticDocument]]]:
        """Each generator and strategy, with its rows."""
        for generator in self.params.grid.generators:
            for strategy in self.params.strategies(generator):
                yield generator, strategy, self.corpus(generator, ratio, strategy)

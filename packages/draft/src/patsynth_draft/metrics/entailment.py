"""How far one text implies the sentences of another, after the SCALE metric."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from patsynth_core.extras import require_extra
from patsynth_core.hardware import choose_device
from patsynth_core.hub import loading
from patsynth_core.memo import Memo, content_key
from patsynth_core.progress import Advance
from patsynth_draft.search import Bm25
from patsynth_draft.settings import ScoringSettings
from patsynth_draft.text import sentences

KIND = "entailment_1"
QUESTION = 'Question: Does the text above imply that "{}"? Yes or No?'
OVERLAP = 0.25
WINDOWS_AT_ONCE = 8


def is_statement(text: str, longest: int) -> bool:
    return 50 < len(text) < longest and len(text.split()) > 5 and not text.startswith(("#", "**"))


def sample_statements(text: str, count: int, seed: int) -> list[str]:
    """Draw sentences by their digests.

    So every system faces the same reference sentences, and a larger sample holds the smaller.
    """
    found = {each for line in text.splitlines() if line[:1] != "#" for each in sentences(line)}
    usable = (each for each in found if is_statement(each, 500))
    return sorted(usable, key=lambda sentence: content_key(seed, sentence))[:count]


class Entailment:
    """A sequence-to-sequence model of the Flan-T5 family. Its answers are kept in the memo."""

    def __init__(self, settings: ScoringSettings, memo: Memo) -> None:
        require_extra("local", "Scoring a draft")
        self._settings, self._memo = settings, memo

    def tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def chances(
        self, premise: str, statements: Sequence[str], advance: Advance = lambda steps: None
    ) -> list[float]:
        """For each statement, the greatest P(yes) among the windows that BM25 ranks best."""
        if not (tokens := self.tokens(premise)):
            return [0.0] * len(statements)
        # Windows are cut once for all statements, which get a quarter of the room or so.
        size = self._settings.window_tokens * 3 // 4
        step = round(size * (1 - OVERLAP))
        starts = range(0, max(1, len(tokens) - size + step), step)
        windows = [tokens[start : start + size] for start in starts]
        index = Bm25(self._tokenizer.batch_decode(windows))
        found = []
        for statement in statements:
            question = [*self.tokens(QUESTION.format(statement)), self._tokenizer.eos_token_id]
            best = index.ranking(statement)[: self._settings.windows]
            found.append(max(self._remembered([windows[place] + question for place in best])))
            advance(1)
        return found

    def _remembered(self, prompts: Sequence[list[int]]) -> list[float]:
        keyed = {content_key(self._settings.model, prompt): prompt for prompt in prompts}
        missing = [key for key in keyed if self._memo.get(KIND, key) is None]
        for start in range(0, len(missing), WINDOWS_AT_ONCE):
            keys = missing[start : start + WINDOWS_AT_ONCE]
            answers = self._chances_of_yes([keyed[key] for key in keys])
            self._memo.put(KIND, zip(keys, (repr(each).encode() for each in answers), strict=True))
        return [float(self._memo.get(KIND, key) or 0) for key in keyed]

    def _chances_of_yes(self, prompts: Sequence[list[int]]) -> list[float]:
        import torch

        model = self._model
        batch = self._tokenizer.pad({"input_ids": prompts}, return_tensors="pt").to(model.device)
        start = torch.full((len(prompts), 1), model.config.decoder_start_token_id)
        with torch.inference_mode():
            logits = model(**batch, decoder_input_ids=start.to(model.device)).logits[:, 0]
        yes_and_no = [self.tokens(word)[0] for word in ("Yes", "No")]
        return list(logits[:, yes_and_no].softmax(dim=1)[:, 0].tolist())

    @cached_property
    def _tokenizer(self) -> Any:
        return self._loaded("AutoTokenizer")

    @cached_property
    def _model(self) -> Any:
        import torch

        model = self._loaded("AutoModelForSeq2SeqLM", use_safetensors=True, dtype=torch.float32)
        return model.to(choose_device()).eval()

    def _loaded(self, auto_class: str, **options: Any) -> Any:
        import transformers

        name = self._settings.model
        with loading(name, remedy="Choose a Flan-T5 model for scoring.") as source:
            return getattr(transformers, auto_class).from_pretrained(name, **source, **options)

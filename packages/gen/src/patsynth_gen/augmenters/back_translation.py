"""Each sentence into another language and back."""

import re
from collections.abc import Sequence
from typing import Any

from patsynth_core.errors import SettingsError
from patsynth_core.extras import require_extra
from patsynth_core.hardware import choose_device
from patsynth_core.hub import loading
from patsynth_core.memo import Memo, content_key
from patsynth_core.progress import progress
from patsynth_gen.settings import BackTranslationSettings

SENTENCE_END = re.compile(r"(?<=[.;!?])\s+")
BATCH, MOST_TOKENS = 16, 512


class Translator:
    def __init__(self, settings: BackTranslationSettings) -> None:
        require_extra("local", "Back-translation")
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

        self._settings = settings
        remedy = "Check augmenters.back_translation.model."
        with loading(settings.model, settings.revision, remedy=remedy) as source:
            self._tokenizer = AutoTokenizer.from_pretrained(settings.model, **source)
            model = AutoModelForSeq2SeqLM.from_pretrained(
                settings.model, use_safetensors=True, **source
            )
        self._model = model.to(choose_device())

    def there_and_back(self, sentences: Sequence[str]) -> list[str]:
        language, pivot = self._settings.language, self._settings.pivot
        return self.translate(self.translate(sentences, language, pivot), pivot, language)

    def translate(self, sentences: Sequence[str], source: str, target: str) -> list[str]:
        tokenizer, options = self._tokenizer, dict[str, Any]()
        if (prompt := self._settings.prompt) is not None:
            prefix = prompt.replace("{source}", source).replace("{target}", target)
            sentences = [f"{prefix} {sentence}" for sentence in sentences]
        else:
            tokenizer.src_lang = source
            options["forced_bos_token_id"] = self._language_token(target)
        inputs = tokenizer(
            list(sentences),
            padding=True,
            truncation=True,
            max_length=MOST_TOKENS,
            return_tensors="pt",
        ).to(self._model.device)
        longest = min(MOST_TOKENS, 2 * inputs["input_ids"].shape[1] + 8)
        written = self._model.generate(
            **inputs, **options, num_beams=self._settings.beams, do_sample=False, max_length=longest
        )
        return list(tokenizer.batch_decode(written, skip_special_tokens=True))

    def _language_token(self, language: str) -> int:
        token = self._tokenizer.convert_tokens_to_ids(language)
        if token in (None, self._tokenizer.unk_token_id):
            raise SettingsError(
                f"{self._settings.model} has no language code {language!r}. Correct it in "
                "augmenters.back_translation, or give a `prompt` for a model that takes one."
            )
        return int(token)


def reword(texts: Sequence[str], settings: BackTranslationSettings, memo: Memo) -> list[list[str]]:
    split = [[each for each in SENTENCE_END.split(text) if each] for text in texts]
    translator_key = settings.model_dump(exclude=None if settings.revision else {"revision"})
    keys = {each: content_key(translator_key, each) for text in split for each in text}
    missing = sorted(
        (each for each in keys if memo.get("translation", keys[each]) is None), key=len
    )
    if missing:
        translator = Translator(settings)
        with progress("Translating sentences", len(missing)) as advance:
            for start in range(0, len(missing), BATCH):
                batch = missing[start : start + BATCH]
                results = zip(batch, translator.there_and_back(batch), strict=True)
                memo.put("translation", ((keys[each], back.encode()) for each, back in results))
                advance(len(batch))
    back = {each: (memo.get("translation", key) or b"").decode() for each, key in keys.items()}
    return [[" ".join(back[each] or each for each in text)] for text in split]

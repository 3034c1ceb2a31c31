import pytest
from pydantic import ValidationError

from patsynth_core.engine_settings import EngineSettings


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"engine": "server"}, "needs a `url`"),
        ({"url": "http://127.0.0.1/v1"}, "`url` needs `engine: server`"),
        ({"engine": "server", "url": "127.0.0.1:8000"}, "http://host:port/v1"),
        ({"engine": "server", "url": "http://127.0.0.1:port/v1"}, "http://host:port/v1"),
        ({"quantization": "awq"}, "`quantization` needs `engine: vllm`"),
        ({"max_cost": 5}, "needs `prompt_price_per_million`"),
    ],
)
def test_settings_at_odds_are_refused(settings, message):
    with pytest.raises(ValidationError, match=message):
        EngineSettings(model="writer", **settings)


@pytest.mark.parametrize("url", ["http://me:s3cret@127.0.0.1/v1", "http://127.0.0.1/v1?key=s3cret"])
def test_credentials_in_a_url_are_refused_and_not_repeated(url):
    with pytest.raises(ValidationError, match="OPENAI_API_KEY") as caught:
        EngineSettings(engine="server", model="writer", url=url)
    assert "s3cret" not in str(caught.value)


def test_the_full_endpoint_is_accepted_as_the_url():
    url = "http://127.0.0.1:1/v1/chat/completions/"
    assert EngineSettings(engine="server", model="writer", url=url).url == "http://127.0.0.1:1/v1"

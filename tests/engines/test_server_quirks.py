"""What hosted and desktop servers do that OpenAI's protocol does not foresee."""

import json
import threading
import time

import pytest

from engines.asking import answers, numbered, request, texts
from engines.servers import Response, echo, error, failing_on, in_turn, prompt_of, reply
from patsynth_core.errors import GenerationError

NAMES = ['3" pipes', "temperature sensors"]
LABELS = {
    "type": "object",
    "properties": {"labels": {"type": "array", "items": {"type": "string", "enum": NAMES}}},
    "required": ["labels"],
    "additionalProperties": False,
}
USAGE = {"prompt_tokens": 9, "completion_tokens": 0, "total_tokens": 9}


@pytest.mark.parametrize(
    ("response", "finish"),
    [
        (Response(200, {"choices": [{"finish_reason": "stop", "index": 0}]}), "refused"),
        (Response(200, {"choices": [{"message": None}]}), "refused"),
        (Response(200, {"choices": [], "usage": USAGE}), "refused"),
        (Response(200, {"object": "chat.completion"}), "refused"),
        (reply("The first half of", "content_filter: RECITATION"), "refused"),
        (reply("", "SAFETY"), "refused"),
        (reply(None, refusal="No."), "refused"),
        (error(400, "Filtered", code="content_filter"), "refused"),
        (error(400, "Input data may contain inappropriate content."), "refused"),
        (reply(None), "stop"),
        (reply(None, "length", reasoning_content="Hmm"), "length"),
    ],
)
def test_a_blocked_request_fails_alone_and_is_asked_again(client, server, response, finish):
    server.script = failing_on("p1", response)
    found = [(each.text, each.finish) for each in answers(client(), numbered(3))]
    assert found == [("re: p0", "stop"), ("", finish), ("re: p2", "stop")]

    server.script, server.bodies = echo, []
    assert texts(client(), numbered(3))[1] == "re: p1"
    assert server.prompts == ["p1"]


def test_a_400_for_every_request_stops_the_run(client, server):
    server.script = lambda _: error(400, "No such deployment")
    with pytest.raises(GenerationError, match=r"No such deployment.*check `model`"):
        answers(client(concurrency=1), numbered(9))
    assert server.prompts == ["p0", "Say OK."]


def test_a_server_that_has_worked_may_reject_a_request_and_the_health_check(client, server):
    server.script = lambda body: echo(body) if prompt_of(body) in ("p0", "p2") else error(400)
    for _ in range(2):
        finishes = [each.finish for each in answers(client(concurrency=1), numbered(3))]
        assert finishes == ["stop", "refused", "stop"]
    with pytest.raises(GenerationError, match="check `model`"):
        answers(client(concurrency=1), numbered(30))


@pytest.mark.parametrize(
    ("needed", "complaint", "dropped"),
    [
        ({"temperature", "top_p"}, "`temperature` and `top_p` cannot both be specified.", "top_p"),
        ({"temperature"}, "`temperature` is deprecated for this model.", "temperature"),
        ({"seed"}, 'Invalid JSON payload received. Unknown name "seed".', "seed"),
    ],
)
def test_a_refused_setting_is_dropped_with_a_note(
    client, server, capsys, needed, complaint, dropped
):
    server.script = lambda body: error(400, complaint) if needed <= set(body) else json.dumps(body)
    for body in map(json.loads, texts(client(), numbered(20, schema=LABELS))):
        assert {"temperature", "top_p", "seed"} - set(body) == {dropped}
        assert body["response_format"]["json_schema"]["schema"] == LABELS
    assert capsys.readouterr().err.count(f"does not accept `{dropped}`") == 1


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, f"Invalid schema for response_format: {NAMES} is not allowed in literals"),
        error(400, "Request contains an invalid argument."),
        error(500, "failed to load model vocabulary required for format"),
    ],
)
@pytest.mark.parametrize(
    ("refused", "kept"), [("enum", "json_schema"), ("json_schema", "json_object"), ("json", None)]
)
def test_a_refused_schema_is_made_simpler(client, server, capsys, refusal, refused, kept):
    def script(body):
        return refusal if refused in str(body.get("response_format")) else json.dumps(body)

    server.script = script
    engine = client()
    for body in map(json.loads, texts(engine, numbered(4, schema=LABELS))):
        assert body.get("response_format", {}).get("type") == kept
        assert "temperature" in body
    assert capsys.readouterr().err.count("The server refuses") == 1

    server.bodies = []
    answers(engine, [request("later", schema=LABELS)])
    assert len(server.bodies) == 1


@pytest.mark.parametrize("status", [400, 500])
def test_one_bad_prompt_costs_the_others_no_schema(client, server, status):
    server.script = failing_on("p0", error(status, "No"))
    engine = client(concurrency=1, retry_seconds=0.2)
    assert texts(engine, numbered(2, schema=LABELS)) == ["", "re: p1"]
    assert server.bodies[-1]["response_format"]["json_schema"]["schema"] == LABELS


def test_a_short_outage_costs_no_schema(client, server):
    server.script = in_turn(*[error(500, "Restarting")] * 3)
    answers(client(), [request(schema=LABELS)])
    assert server.bodies[-1]["response_format"]["json_schema"]["schema"] == LABELS


@pytest.mark.parametrize(
    "starved",
    [
        error(400, "Could not finish the message because max_tokens or model output limit was met"),
        reply(None, "length", usage=(10, 64), reasoning="Hmm"),
        reply('{"nov', "length", usage=(10, 4, 60)),
    ],
)
def test_a_model_that_thinks_is_given_room(client, server, capsys, starved):
    server.script = lambda body: starved if body["max_tokens"] < 500 else echo(body)
    engine = client(concurrency=1)
    assert texts(engine, numbered(3, max_tokens=64)) == ["re: p0", "re: p1", "re: p2"]
    assert server.prompts == ["p0", "p0", "p1", "p2"]
    assert engine.usage.completion_tokens == 64 + 3 * 5
    assert capsys.readouterr().err.count("thinks before it answers") == 1


def test_thoughts_that_show_only_in_the_total_count_toward_a_cap(client, server):
    server.script = lambda _: reply("Short", usage=(50, 8, 942))
    engine = client(max_cost=0.1, completion_price_per_million=10)
    with pytest.raises(GenerationError, match="max_cost"):
        answers(engine, numbered(100))
    # A reply costs 950 tokens at 10 a million, so ten fit.
    assert len(server.bodies) == 10
    assert engine.usage.cost == pytest.approx(0.095)


def test_a_server_that_takes_one_at_a_time_is_sent_fewer(client, server, capsys):
    turn = threading.Lock()

    def one_at_a_time(body):
        with turn:
            time.sleep(0.1)
        return echo(body)

    server.script = one_at_a_time
    assert texts(client(timeout_seconds=0.6), numbered(24)) == [f"re: p{n}" for n in range(24)]
    assert "does not keep up with 16 requests at once" in capsys.readouterr().err
    assert len(server.bodies) < 2 * 24


def test_a_server_that_is_full_is_sent_fewer(client, server):
    def two_slots(body):
        if server.in_flight > 2:
            return error(500, "Context size has been exceeded.")
        time.sleep(0.02)
        return echo(body)

    server.script = two_slots
    assert texts(client(), numbered(30)) == [f"re: p{n}" for n in range(30)]


def test_a_server_too_slow_for_any_request_gets_the_right_advice(client, server):
    server.script = lambda body: time.sleep(0.3 * (prompt_of(body) != "Say OK.")) or echo(body)
    with pytest.raises(GenerationError, match="raise `timeout_seconds`"):
        answers(client(timeout_seconds=0.1, retry_seconds=0), numbered(4))


# 4,400 words and full stops, then a patent of 660.
SENTENCE = "The pump moves water and the lens bends the light. "
LONG = {"system": SENTENCE * 400, "prompt": SENTENCE * 60}


def counting(read, cached=0):
    response = reply("Yes", usage=(read, 5))
    response.body["usage"]["prompt_tokens_details"] = {"cached_tokens": cached}
    return lambda _: response


@pytest.mark.parametrize(
    ("read", "cached", "finish"),
    [
        (5100, 0, "stop"),
        (5100, 4400, "stop"),
        (700, 4400, "stop"),
        (700, 0, "stop"),
        (1, 0, "stop"),
        (2046, 0, "prompt_too_long"),
    ],
)
def test_a_cut_prompt_did_not_fit_and_a_cache_hit_did(client, server, read, cached, finish):
    server.script = counting(read, cached)
    assert answers(client(), [request(**LONG)])[0].finish == finish


def test_a_stored_reply_to_a_cut_prompt_is_asked_for_again(client, server, monkeypatch):
    server.script = counting(2046)
    with monkeypatch.context() as patch:
        patch.setattr("patsynth_gen.engines.server.answers.was_cut", lambda *_: False)
        assert texts(client(), [request(**LONG)]) == ["Yes"]
    server.script = counting(5100)
    for _ in range(2):
        assert answers(client(), [request(**LONG)])[0].prompt_tokens == 5100
    assert len(server.bodies) == 2


def test_cached_tokens_have_their_own_price_also_under_a_cap(client, server):
    server.script = counting(1000, 900)
    engine = client(prompt_price_per_million=1000, cached_price_per_million=100, max_cost=3)
    answers(engine, numbered(10))
    assert engine.usage.cost == pytest.approx(10 * (0.1 + 0.09))


def test_a_rejected_request_fails_alone_while_others_are_answered(client, server):
    def script(body):
        if prompt_of(body) in ("p0", "p2"):
            time.sleep(0.05)
            return echo(body)
        time.sleep(0.3)
        return error(400, "No.")

    server.script = script
    assert [each.finish for each in answers(client(), numbered(3))] == ["stop", "refused", "stop"]

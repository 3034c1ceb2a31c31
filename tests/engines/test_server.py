import json
import socket
import threading
import time
import traceback
from email.utils import formatdate

import pytest

from engines.asking import SCHEMA, answers, numbered, request, texts
from engines.servers import (
    HANG_UP,
    Response,
    ScriptedServer,
    echo,
    error,
    failing_on,
    in_turn,
    reply,
)
from patsynth_core.errors import GenerationError
from patsynth_gen.engines.server.answers import seconds_to_wait

KEY = "sk-test-0123456789"


def test_each_sample_is_one_request_with_explicit_settings(client, server):
    asked = request(system="Be brief.", schema=SCHEMA, top_p=0.9, top_k=50, seed=7)
    answers(client(extra_body={"reasoning_effort": "none", "chat_template_kwargs": None}), [asked])

    schema = {"name": "reply", "strict": True, "schema": SCHEMA}
    assert server.bodies == [
        {
            "model": "writer",
            "messages": [
                {"role": "system", "content": "Be brief."},
                {"role": "user", "content": "Describe a stent."},
            ],
            "max_tokens": 8,
            "temperature": 0.8,
            "top_p": 0.9,
            "top_k": 50,
            "seed": 7,
            "response_format": {"type": "json_schema", "json_schema": schema},
            "reasoning_effort": "none",
        }
    ]


def test_concurrency_is_reached_and_not_passed(client, server):
    together = threading.Barrier(5)

    def answer_five_at_once(body):
        together.wait(30)
        return echo(body)

    server.script = answer_five_at_once
    assert texts(client(concurrency=5), numbered(20)) == [f"re: p{n}" for n in range(20)]
    assert server.most_in_flight == 5


@pytest.mark.parametrize(
    ("response", "text", "finish"),
    [
        (reply("Answer", reasoning="Hmm"), "Answer", "stop"),
        (reply([{"type": "thinking"}, {"type": "text", "text": "Answer"}]), "Answer", "stop"),
        (reply('{"title": "A st', "length"), '{"title": "A st', "length"),
        (reply("Half \ud83d"), "Half ?", "stop"),
    ],
)
def test_odd_replies_are_passed_on_and_remembered(client, server, response, text, finish):
    server.script = lambda _: response
    engine = client()
    (completion,) = answers(engine, [request()])
    assert (completion.text, completion.finish) == (text, finish)
    assert engine.is_remembered(request())


@pytest.mark.parametrize(
    "response",
    [
        error(400, "Too long", type="exceed_context_size_error"),
        error(400, "Too long", code="context_length_exceeded"),
        error(400, "This model's maximum context length is 2048 tokens."),
        error(400, "The model is loaded with context length of only 2048 tokens"),
        Response(400, {"error": "The number of tokens to keep is greater than the context length"}),
        Response(413, b"<html>Too large</html>"),
    ],
)
def test_a_long_prompt_fails_alone_and_is_asked_again_next_time(client, server, response):
    server.script = failing_on("p1", response)
    finishes = [completion.finish for completion in answers(client(), numbered(3))]
    assert finishes == ["stop", "prompt_too_long", "stop"]

    server.script = echo
    assert texts(client(), numbered(3))[1] == "re: p1"
    assert len(server.bodies) == 4


@pytest.mark.parametrize(
    "fault",
    [
        error(429, "Slow down"),
        error(500, "Context size has been exceeded."),
        Response(502, b"<html>Bad gateway</html>"),
        HANG_UP,
        Response(200, b'{"choices": [{"mess'),
        Response(200, b"<html>Hello</html>", {"Content-Type": "text/html"}),
        Response(200, {"choices": []}),
        Response(200, {"error": {"message": "Upstream failed"}}),
        reply("Half a rep", "abort"),
    ],
)
def test_a_passing_fault_is_tried_again(client, server, fault):
    server.script = in_turn(fault, fault)
    assert texts(client(), [request("a")]) == ["re: a"]
    assert len(server.bodies) == 3


def test_a_request_that_hangs_is_sent_again(client, server):
    released = threading.Event()

    def hang_once(body):
        if len(server.bodies) == 2:
            released.wait(60)
        return echo(body)

    server.script = hang_once
    assert texts(client(timeout_seconds=0.5, concurrency=1), numbered(2)) == ["re: p0", "re: p1"]
    released.set()
    assert server.prompts[:3] == ["p0", "p1", "p1"]


def test_nothing_is_sent_before_retry_after_is_over(client, server):
    arrivals = []
    script = in_turn(error(429, headers={"Retry-After": "0.3"}))
    server.script = lambda body: arrivals.append(time.monotonic()) or script(body)
    answers(client(), [request()])
    assert arrivals[1] - arrivals[0] >= 0.3


def test_retry_after_may_be_a_date_or_nonsense():
    assert seconds_to_wait(formatdate(time.time() + 3600, usegmt=True)) == pytest.approx(3600, 0.1)
    assert seconds_to_wait("soon") == seconds_to_wait("-5") == seconds_to_wait(None) == 0


@pytest.mark.parametrize("status", [429, 500, 503])
def test_an_endless_fault_stops_within_the_budget_and_keeps_finished_work(client, server, status):
    server.script = in_turn(reply("first"), then=lambda _: error(status, "Busy"))
    engine = client(concurrency=1, retry_seconds=0.1)
    with pytest.raises(GenerationError, match=f"HTTP {status}.*Busy.*`retry_seconds`"):
        answers(engine, numbered(3))
    assert [engine.is_remembered(r) for r in numbered(3)] == [True, False, False]


def test_a_request_that_always_crashes_a_healthy_server_fails_alone(client, server):
    server.script = failing_on("p1", error(500, "Failed to parse output"))
    engine = client(retry_seconds=0.1)
    assert [c.finish for c in answers(engine, numbered(3))] == ["stop", "refused", "stop"]
    assert not engine.is_remembered(request("p1"))


@pytest.mark.parametrize(
    ("response", "remedy"),
    [
        (error(429, "No credit", type="insufficient_quota"), "quota is used up"),
        (error(429, headers={"Retry-After": "86400"}), "pause of 86400 s"),
        (error(401, "Bad key"), "set OPENAI_API_KEY"),
        (error(404, "No such model"), "check `model`"),
        (error(400, "temperature must be at most 0.5"), "at most 0.5.*sampling settings"),
    ],
)
def test_a_lasting_fault_stops_at_once(client, server, response, remedy):
    server.script = lambda _: response
    with pytest.raises(GenerationError, match=remedy):
        answers(client(concurrency=1), numbered(5))
    assert len(server.bodies) == 1


def test_a_server_that_is_not_there_is_named(client):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
        with pytest.raises(GenerationError, match=f"{url} cannot be reached.*is running"):
            answers(client(url=url), numbered(3))


def test_fields_that_the_server_rejects_are_given_up(client, server, capsys):
    def strict(body):
        for name in ("top_k", "chat_template_kwargs", "temperature"):
            if name in body:
                return error(400, f"Unrecognized request argument supplied: {name}")
        if "max_tokens" in body:
            return error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        if body["response_format"]["type"] == "json_schema":
            return error(400, "'response_format' of type 'json_schema' is not supported.")
        if body["messages"][0]["role"] == "system":
            return error(400, "System role not supported")
        return json.dumps(body)

    server.script = strict
    accepted = texts(client(), numbered(20, system="Be brief.", schema=SCHEMA))

    assert json.loads(accepted[3]) == {
        "model": "writer",
        "messages": [{"role": "user", "content": "Be brief.\n\np3"}],
        "max_completion_tokens": 8,
        "top_p": 1.0,
        "seed": 1,
        "response_format": {"type": "json_object"},
    }
    assert capsys.readouterr().err.count("does not accept `temperature`") == 1


def test_a_rejected_field_of_the_users_own_is_an_error(client, server):
    server.script = lambda _: error(400, "Unrecognized request argument supplied: top_k")
    with pytest.raises(GenerationError, match="extra_body"):
        answers(client(extra_body={"top_k": 3}), [request()])


@pytest.mark.parametrize("status", [400, 401, 503])
def test_the_key_is_sent_and_written_nowhere(client, server, monkeypatch, capsys, tmp_path, status):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    server.script = in_turn(reply("first"), then=lambda _: error(status, f"You sent {KEY}"))
    with pytest.raises(GenerationError) as caught:
        answers(client(concurrency=1, retry_seconds=0.1), numbered(20))

    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert KEY not in "".join([*traceback.format_exception(caught.value), *capsys.readouterr()])
    assert KEY.encode() not in (tmp_path / "memo.sqlite").read_bytes()


def test_text_goes_only_to_the_named_url(client, server, monkeypatch):
    with ScriptedServer() as elsewhere:
        monkeypatch.setenv("OPENAI_BASE_URL", elsewhere.url)
        monkeypatch.setenv("http_proxy", elsewhere.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        server.script = lambda _: Response(
            307, {}, {"Location": f"{elsewhere.url}/chat/completions"}
        )
        with pytest.raises(GenerationError, match="redirects are not followed"):
            answers(client(), [request()])
    assert (len(server.bodies), elsewhere.bodies) == (1, [])

"""The second interpreter: a real small model, and servers that behave badly."""

import contextlib
import json
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgspec
import numpy as np
import pytest
from builders import desk, lockstep, talk

from graphcot_ros.core.parameters import PlannerParameters
from graphcot_ros.reasoning.dialogue.decision import Status
from graphcot_ros.reasoning.language.grammar import Grammar
from graphcot_ros.reasoning.language.model import ModelInterpreter, schema
from graphcot_ros.reasoning.query import Query

BOTTLE = {"commands": [{"intent": "deliver", "targets": [{"noun": "bottle"}]}]}


def interpreter(**parameters):
    return ModelInterpreter.of(PlannerParameters(**parameters), Grammar(), None)


@contextlib.contextmanager
def server(answer, status=200, delay_s=0.0, requests=None):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            ([] if requests is None else requests).append((self.path, json.loads(body)))
            text = answer if isinstance(answer, str) else json.dumps(answer)
            with contextlib.suppress(OSError):
                self.send_response(status)
                self.end_headers()
                for _ in range(20):  # it dribbles, so that no single read times out
                    self.wfile.write(b" ")
                    time.sleep(delay_s / 20)
                self.wfile.write(json.dumps({"choices": [{"message": {"content": text}}]}).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def test_a_real_small_model_is_held_to_the_schema():
    model = interpreter(
        language_model="HuggingFaceTB/SmolLM2-135M-Instruct", language_timeout_s=300
    )
    decision = talk("put the blue mug in the box", interpreter=model)
    assert model.is_answering and (decision.about, decision.destination) == ((2,), 4)
    poem = model.completer.complete([{"role": "user", "content": "Write a poem."}], schema())
    assert poem.startswith('{"commands":[')


@pytest.mark.skipif("GRAPHCOT_TEST_LANGUAGE_URL" not in os.environ, reason="needs a real server")
def test_a_real_server():
    model = interpreter(
        language_url=os.environ["GRAPHCOT_TEST_LANGUAGE_URL"], language_timeout_s=300
    )
    assert talk("hand me the bottle", interpreter=model).about == (3,) and model.is_answering
    poem = model.completer.complete([{"role": "user", "content": "Write a poem."}], schema())
    assert poem.replace(" ", "").replace("\n", "").startswith('{"commands":[')


@pytest.mark.parametrize(
    ("behaviour", "cause"),
    [
        ({"answer": BOTTLE, "delay_s": 3}, "took more than 0.5 s"),
        ({"answer": BOTTLE, "status": 500}, "answered 500"),
        ({"answer": "Sure! I will fetch it."}, "no valid query"),
        ({"answer": {"commands": [{"intent": "dance"}]}}, "no valid query"),
        ({"answer": {"commands": [{"intent": "pick"}]}}, "without an object"),
        ({"answer": {"commands": [{"intent": "pick", "targets": [{"ids": [99]}]}]}}, "not exist"),
        (
            {"answer": {"commands": [{"intent": "pick", "targets": [{"noun": "fridge"}]}]}},
            "not found",
        ),
    ],
)
def test_a_bad_model_gets_a_clear_reply(behaviour, cause):
    with server(**behaviour) as url:
        decision = talk(
            "hand me the bottle", interpreter=interpreter(language_url=url, language_timeout_s=0.5)
        )
    assert decision.status is Status.REFUSED and cause in decision.reply


def test_a_models_reading_alone_has_to_be_confirmed():
    requests = []
    with server(BOTTLE, requests=requests) as url:
        model, trusted = (
            interpreter(language_url=url),
            interpreter(language_url=url, language_trusted=True),
        )
        assert talk("hand me the bottle", interpreter=model).status is Status.PLANNED
        assert talk("hydrate me", interpreter=model).reply == "Shall I hand you the green bottle?"
        assert talk("hydrate me", "yes", interpreter=model).about == (3,)
        assert talk("hydrate me", interpreter=trusted).about == (3,)
        for said in ("don't touch the bottle", "where is the bottle?"):
            assert not talk(said, interpreter=trusted).goals
        asked = len(requests)
        assert talk("停", interpreter=model).signal == "stop" and len(requests) == asked
    path, request = requests[0]
    assert (
        path == "/v1/chat/completions"
        and request["response_format"]["json_schema"]["schema"] == schema()
    )
    for message in request["messages"][2::2]:
        assert msgspec.json.decode(message["content"], type=Query).commands


def test_a_dead_or_slow_model_moves_nothing_and_a_seeing_one_gets_the_crops(models):
    requests = []
    with server(BOTTLE, delay_s=2, requests=requests) as url:
        options = {"language_url": url, "language_timeout_s": 0.3, "language_sees": True}
        with lockstep(models, **options) as session:
            session.reasoning_delay_s = 1.5
            assert "took more than" in session.execute("hand me the bottle").reply
            assert np.allclose(
                session.world.arm_state().positions, session.world.profile.home, atol=1e-3
            )
            shown = [
                part for part in requests[0][1]["messages"][-1]["content"] if "image_url" in part
            ]
            assert len(shown) == len(session.graph.nodes)
    assert (
        "cannot be reached"
        in talk("hand me the bottle", graph=desk(), interpreter=interpreter(language_url=url)).reply
    )

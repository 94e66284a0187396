"""A language model behind an OpenAI-compatible server: vLLM, llama.cpp or Ollama."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import httpx2 as httpx

from graphcot_ros.core.errors import BadInputError, GraphCotError
from graphcot_ros.reasoning.language.model import MOST_TOKENS, Message

KEY_VARIABLE = "GRAPHCOT_LANGUAGE_KEY"  # a parameter would be readable by the whole ROS network


class ServedModel:
    def __init__(self, url: str, model: str, timeout_s: float) -> None:
        try:
            parts = httpx.URL(url.strip())
        except httpx.InvalidURL:
            parts = httpx.URL()
        if parts.scheme not in ("http", "https") or not parts.host:
            raise BadInputError(
                f"The language_url '{url}' is no address: write it as http://localhost:8080/v1."
            )
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url = parts.copy_with(path=f"{path}/chat/completions")
        self._host, self._model, self._timeout_s = parts.host, model, timeout_s

    def complete(self, messages: Sequence[Message], schema: dict[str, Any]) -> str:
        request = {
            "model": self._model,
            "messages": messages,
            "temperature": 0,
            "max_tokens": MOST_TOKENS,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "query", "schema": schema},
            },
        }
        key = os.environ.get(KEY_VARIABLE)
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        # The client's time-out is for each read, so a server that dribbles would outlast it.
        worker = ThreadPoolExecutor(max_workers=1)
        try:
            with httpx.Client(headers=headers, timeout=self._timeout_s, trust_env=False) as client:
                response = worker.submit(client.post, self._url, json=request).result(
                    self._timeout_s
                )
            if response.is_error:
                raise GraphCotError(
                    f"at {self._host} answered {response.status_code}: {response.text[:200]}"
                )
            return str(response.json()["choices"][0]["message"]["content"])
        except (TimeoutError, httpx.TimeoutException):
            raise GraphCotError(f"took more than {self._timeout_s:g} s") from None
        except httpx.HTTPError as error:
            raise GraphCotError(f"at {self._host} cannot be reached ({error})") from None
        except (ValueError, LookupError, TypeError):
            raise GraphCotError(f"at {self._host} gave no chat completion") from None
        finally:
            worker.shutdown(wait=False)

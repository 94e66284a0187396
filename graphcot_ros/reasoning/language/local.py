"""A language or vision-language model run by transformers, held to the schema by llguidance."""

import base64
import io
import time
from collections.abc import Sequence
from typing import Any

import llguidance
import llguidance.hf
import llguidance.numpy
import torch
import transformers
from PIL import Image

from graphcot_ros.core.errors import BadInputError, GraphCotError
from graphcot_ros.reasoning.language.model import MOST_TOKENS, Message


class LocalModel:
    def __init__(self, name: str, timeout_s: float, sees: bool) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        reader = transformers.AutoProcessor if sees else transformers.AutoTokenizer
        kind = (
            transformers.AutoModelForImageTextToText if sees else transformers.AutoModelForCausalLM
        )
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        try:
            self._reader: Any = reader.from_pretrained(name)
            dtype = "auto" if self._device == "cuda" else torch.float32
            self.model: Any = kind.from_pretrained(name, use_safetensors=True, dtype=dtype).to(
                self._device
            )
        except (OSError, ValueError) as error:
            raise BadInputError(
                f"Cannot load the language_model '{name}' ({str(error).splitlines()[0]}): name a "
                "chat model's folder or Hugging Face name, with language_sees if it takes pictures."
            ) from None
        self.tokenizer = getattr(self._reader, "tokenizer", self._reader)
        width = self.model.get_output_embeddings().out_features
        self._vocabulary = llguidance.hf.from_tokenizer(self.tokenizer, n_vocab=width)
        self._timeout_s, self._sees = timeout_s, sees

    def complete(self, messages: Sequence[Message], schema: dict[str, Any]) -> str:
        deadline = time.monotonic() + self._timeout_s
        grammar = llguidance.LLMatcher.grammar_from_json_schema(
            schema, {"whitespace_flexible": False}
        )
        matcher = llguidance.LLMatcher(self._vocabulary, grammar, log_level=0)
        mask = llguidance.numpy.allocate_token_bitmask(1, self._vocabulary.vocab_size)
        inputs = self._inputs(messages).to(self._device)
        start = inputs["input_ids"].shape[1]

        def constrain(tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            if time.monotonic() > deadline:
                raise GraphCotError(f"took more than {self._timeout_s:g} s")
            if tokens.shape[1] > start:
                matcher.consume_token(int(tokens[0, -1]))
            llguidance.numpy.fill_next_token_bitmask(matcher, mask)
            allowed = scores.float().cpu().numpy()
            llguidance.numpy.apply_token_bitmask_inplace(allowed, mask)
            return torch.from_numpy(allowed).to(scores.device)

        with torch.inference_mode():
            tokens = self.model.generate(
                **inputs,
                do_sample=False,
                max_new_tokens=MOST_TOKENS,
                eos_token_id=self._vocabulary.eos_token,
                logits_processor=transformers.LogitsProcessorList([constrain]),
            )
        return str(self.tokenizer.decode(tokens[0, start:], skip_special_tokens=True))

    def _inputs(self, messages: Sequence[Message]) -> Any:
        options: dict[str, Any] = {
            "add_generation_prompt": True,
            "tokenize": True,
            "return_dict": True,
            "return_tensors": "pt",
        }
        if not self._sees:
            return self._reader.apply_chat_template(messages, **options)
        shown = [{**message, "content": _parts(message["content"])} for message in messages]
        # A crop of one object needs no tiles.
        return self._reader.apply_chat_template(
            shown, **options, processor_kwargs={"do_image_splitting": False}
        )


def _parts(content: Any) -> list[dict[str, Any]]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [
        {
            "type": "image",
            "image": Image.open(
                io.BytesIO(base64.b64decode(part["image_url"]["url"].split(",")[1]))
            ),
        }
        if "image_url" in part
        else part
        for part in content
    ]

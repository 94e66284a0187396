"""A pretrained vision-language model with low-rank updates, and 256 of its tokens re-tuned."""

from typing import Any

import peft
import torch
import transformers
from torch import Tensor, nn

from graphcot_ros.core.geometry import Array
from graphcot_ros.core.networks import fastest_device, loading
from graphcot_ros.policy.learned.action_tokens import BINS, borrowed_tokens
from graphcot_ros.policy.learned.encoders import square
from graphcot_ros.policy.learned.presets import Preset

PAD = -1
END = "<end_of_utterance>"
_ADAPTED = ["q_proj", "k_proj", "v_proj", "o_proj", "down_proj"]
_WAVES = 12


class VisionLanguage(nn.Module):
    def __init__(self, preset: Preset) -> None:
        super().__init__()
        with loading(preset.backbone, "checkpoint", ("idefics3", "smolvlm")) as folder:
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder)
            self.model: Any = transformers.AutoModelForImageTextToText.from_pretrained(
                folder, dtype=fastest_device()[1]
            )
        self.model.requires_grad_(False)
        self._side, text = preset.image, self.model.model.text_model
        low_rank = peft.LoraConfig(
            r=preset.width, lora_alpha=2 * preset.width, target_modules=_ADAPTED
        )
        peft.inject_adapter_in_model(low_rank, text)
        for each in text.parameters():
            each.data = each.data.float() if each.requires_grad else each.data
        self.borrowed = borrowed_tokens(self.tokenizer)
        bins = torch.full((self.model.lm_head.out_features,), PAD)
        bins[self.borrowed] = torch.arange(BINS)
        # A borrowed token's vectors are smooth in its bin, so that neighbours learn together.
        place, waves = torch.linspace(-1, 1, BINS)[:, None], torch.arange(1, _WAVES + 1)
        angles = place * waves * torch.pi / 2
        basis = torch.cat(
            [2 * place, 2 * place**2, angles.sin() / waves.sqrt(), angles.cos() / waves.sqrt()], 1
        )
        self.bins: Tensor
        self.basis: Tensor
        self.register_buffer("bins", bins, persistent=False)
        self.register_buffer("basis", basis, persistent=False)
        width = text.config.hidden_size
        spread = float(text.get_input_embeddings().weight[:4096].float().std())
        self.read = nn.Parameter(torch.randn(basis.shape[1], width) * spread)
        self.write = nn.Parameter(torch.randn(basis.shape[1], width) * 1e-3)

    def ids(self, text: str) -> list[int]:
        """What a user wrote never counts as a special token."""
        return list(
            self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
        )

    def special(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False))

    def asking(self, question: list[int]) -> list[int]:
        """What follows the picture."""
        return [
            *self.special("<fake_token_around_image>"),
            *question,
            *self.special(f"{END}\nAssistant:"),
        ]

    def picture(self, color: Array) -> Array:
        """(tokens, width) from the frozen vision tower."""
        inner = self.model.model
        pixels = torch.from_numpy(square(color, self._side)).permute(2, 0, 1)[None] / 127.5 - 1
        with torch.inference_mode():
            patches = inner.vision_model(pixels.to(self.model.device, self.model.dtype))[0]
            return inner.connector(patches)[0].half().cpu().numpy()  # type: ignore[no-any-return]

    def embed(self, tokens: Tensor) -> Tensor:
        tokens = tokens.clamp(0)
        own, bins = self.model.get_input_embeddings()(tokens), self.bins[tokens]
        return torch.where(
            bins[..., None] == PAD, own, (self.basis @ self.read)[bins].to(own.dtype)
        )

    def hidden(self, pictures: Tensor, tokens: Tensor) -> tuple[Tensor, Any]:
        """At each token, and what `go_on` needs. Rows may be padded on either side."""
        opening = tokens.new_tensor(
            self.special("<|im_start|>User:<fake_token_around_image><global-img>")
        )
        words = self.embed(tokens)
        before = torch.cat(
            [self.embed(opening).expand(len(tokens), -1, -1), pictures.to(words.dtype)], 1
        )
        mask = torch.cat([tokens.new_ones(before.shape[:2]), tokens != PAD], 1)
        hidden, past = self._run(torch.cat([before, words], 1), mask, None)
        return hidden[:, before.shape[1] :], past

    def go_on(self, tokens: Tensor, past: Any) -> tuple[Tensor, Any]:
        cache, mask = past
        return self._run(self.embed(tokens), torch.cat([mask, torch.ones_like(tokens)], 1), cache)

    def bin_logits(self, hidden: Tensor) -> Tensor:
        """Of the borrowed tokens alone, which is how decoding is held to them."""
        with torch.autocast(hidden.device.type, enabled=False):
            return hidden.float() @ self.write.T @ self.basis.T

    def words(self, hidden: Tensor, past: Any, most: int, last: int) -> tuple[str, Tensor, Any]:
        """Free text for one row, up to and with the token `last`."""
        said: list[int] = []
        while not said or said[-1] != last:
            logits = self.model.lm_head(hidden[0, -1].to(self.model.dtype)).masked_fill(
                self.bins != PAD, -torch.inf
            )
            said.append(int(logits.argmax()) if len(said) < most else last)
            hidden, past = self.go_on(self.bins.new_tensor([said[-1:]]), past)
        return self.tokenizer.decode(said[:-1]).strip(), hidden, past

    def _run(self, embedded: Tensor, mask: Tensor, cache: Any) -> tuple[Tensor, Any]:
        output = self.model.model.text_model(
            inputs_embeds=embedded,
            attention_mask=mask,
            position_ids=(mask.cumsum(1) - 1)[:, -embedded.shape[1] :],
            cache=cache,
            use_cache=not torch.is_grad_enabled(),
        )
        return output.last_hidden_state, (output.cache, mask)

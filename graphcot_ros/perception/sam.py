"""SAM 2.1's masks for points or boxes in an image."""

from typing import Any

import cv2
import numpy as np
import torch
import transformers

from graphcot_ros.core.geometry import Array
from graphcot_ros.core.networks import fastest_device, imagenet_input, loading

# Half of what SAM was trained at. On a crop that loses little; at 384 its masks fray.
SIDE = 512
_BATCH = 16


class Sam:
    def __init__(self, model: str) -> None:
        self._device, self._dtype = fastest_device()
        with loading(model, "mask_model", "sam2") as folder:
            self._model: Any = transformers.Sam2Model.from_pretrained(folder)
        encoder = self._model.prompt_encoder
        encoder.input_image_size, encoder.image_embedding_size = SIDE, (SIDE // 16,) * 2
        self._model.backbone_feature_sizes = [(SIDE // step,) * 2 for step in (4, 8, 16)]
        self._model.to(self._device, self._dtype)

    def masks(self, image: Array, prompts: Array, size: tuple[int, int]) -> tuple[Array, Array]:
        """Three masks per prompt, (N, 3, *size), and the quality that SAM expects of each.

        `prompts` are (N, 2) points or (N, 4) boxes, as shares of the image's width and height.
        """
        scaled = cv2.resize(image, (SIDE, SIDE), interpolation=cv2.INTER_LINEAR)
        pixels = imagenet_input(scaled)
        masks, qualities = [], []
        with torch.inference_mode():
            features = self._model.get_image_embeddings(pixels.to(self._device, self._dtype))
            for batch in torch.tensor(prompts * SIDE, device=self._device).float().split(_BATCH):
                boxed = batch.shape[1] == 4
                prompt = (
                    {"input_boxes": batch[None]}
                    if boxed
                    else {"input_points": batch[None, :, None]}
                )
                output = self._model(image_embeddings=features, **prompt)
                logits = torch.nn.functional.interpolate(
                    output.pred_masks[0].float(), size, mode="bilinear"
                )
                masks.append((logits > 0).cpu().numpy())
                qualities.append(output.iou_scores[0].float().cpu().numpy())
        return np.concatenate(masks), np.concatenate(qualities)

"""Grounding DINO's boxes for the things in the vocabulary."""

from typing import Any

import cv2
import numpy as np
import torch
import transformers

from graphcot_ros.core.geometry import Array
from graphcot_ros.core.networks import fastest_device, imagenet_input, loading
from graphcot_ros.scene.vocabulary import load_vocabulary

SHORT_SIDE = 800
LEAST_SCORE = 0.3
SAME_BOX_IOU = 0.7
NOUNS_PER_PROMPT = 60  # its text encoder takes 256 tokens


class Detector:
    def __init__(self, model: str) -> None:
        self._device = fastest_device()[0]
        with loading(model, "detector_model", "grounding-dino") as folder:
            self._model: Any = transformers.GroundingDinoForObjectDetection.from_pretrained(folder)
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        self._model.to(self._device)
        nouns = list(load_vocabulary().objects)
        self._prompts = [
            tokenizer(
                " ".join(f"{noun}." for noun in nouns[first : first + NOUNS_PER_PROMPT]),
                truncation=True,
                max_length=self._model.config.max_text_len,
                return_tensors="pt",
            ).to(self._device)
            for first in range(0, len(nouns), NOUNS_PER_PROMPT)
        ]

    def boxes(self, image: Array) -> Array:
        """(N, 4) left, top, right and bottom, as shares of the image's width and height."""
        scale = SHORT_SIDE / min(image.shape[:2])
        pixels = imagenet_input(cv2.resize(image, None, fx=scale, fy=scale)).to(self._device)
        with torch.inference_mode():
            outputs = [self._model(pixel_values=pixels, **prompt) for prompt in self._prompts]
        scores = torch.cat([each.logits[0].sigmoid().amax(dim=1) for each in outputs]).cpu().numpy()
        centers, sizes = np.hsplit(
            torch.cat([each.pred_boxes[0] for each in outputs]).cpu().numpy(), 2
        )
        rectangles = np.hstack([centers - sizes / 2, sizes])
        kept = np.array(
            cv2.dnn.NMSBoxes(rectangles.tolist(), scores.tolist(), LEAST_SCORE, SAME_BOX_IOU), int
        )
        return np.asarray(np.hstack([centers - sizes / 2, centers + sizes / 2])[kept].clip(0, 1))

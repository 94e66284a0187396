"""The usual ways of doing what perception does, written as their libraries' users would."""

from typing import Any

import cv2
import numpy as np
import open3d
import torch
import transformers

from graphcot_ros.core.geometry import Array
from graphcot_ros.core.networks import imagenet_input
from graphcot_ros.core.observation import RgbdFrame
from graphcot_ros.core.parameters import SAM_MODEL, SIGLIP_MODEL


def open3d_boxes(frame: RgbdFrame, base_from_camera: Array) -> list[Any]:
    """Voxels, plane, DBSCAN and boxes, cropped to the table beyond the arm's base."""
    camera = frame.camera
    intrinsics = open3d.camera.PinholeCameraIntrinsic(camera.width, camera.height, camera.matrix)
    cloud = open3d.geometry.PointCloud.create_from_depth_image(
        open3d.geometry.Image(frame.depth), intrinsics, np.linalg.inv(base_from_camera), 1.0, 2.0
    )
    workspace = open3d.geometry.AxisAlignedBoundingBox((0.15, -0.7, -0.05), (1.0, 0.7, 0.3))
    cloud = cloud.crop(workspace).voxel_down_sample(0.005)
    objects = cloud.select_by_index(cloud.segment_plane(0.007, 3, 100)[1], invert=True)
    labels = np.array(objects.cluster_dbscan(0.015, 10))
    clusters = (np.flatnonzero(labels == label) for label in range(labels.max() + 1))
    return [
        objects.select_by_index(each).get_oriented_bounding_box()
        for each in clusters
        if len(each) > 30
    ]


class SamAndSiglip:
    """SAM 2.1 on the whole frame, then fp32 SigLIP 2 on each mask's crop.

    It is handed each object's true box as its prompt, which is the cheapest way to run SAM.
    """

    def __init__(self) -> None:
        self._sam: Any = transformers.Sam2Model.from_pretrained(SAM_MODEL)
        self._siglip: Any = transformers.SiglipVisionModel.from_pretrained(SIGLIP_MODEL)

    def embed_objects(self, image: Array, boxes: Array) -> Array:
        """(N, D) for (N, 4) boxes in pixels."""
        height, width = image.shape[:2]
        prompts = torch.tensor(boxes / (width, height, width, height) * 1024).float()[None]
        with torch.inference_mode():
            pixels = imagenet_input(cv2.resize(image, (1024, 1024)))
            output = self._sam(pixel_values=pixels, input_boxes=prompts, multimask_output=False)
            crops = []
            for logits in output.pred_masks[0, :, 0].numpy():
                x, y, w, h = cv2.boundingRect(
                    (cv2.resize(logits, (width, height)) > 0).astype(np.uint8)
                )
                side = int(1.3 * max(w, h)) + 8
                crops.append(
                    cv2.resize(
                        cv2.getRectSubPix(image, (side, side), (x + w / 2, y + h / 2)), (224, 224)
                    )
                )
            pixels = torch.from_numpy(np.array(crops)).permute(0, 3, 1, 2) / 127.5 - 1
            embeddings = self._siglip(pixel_values=pixels).pooler_output
        return np.asarray(torch.nn.functional.normalize(embeddings, dim=-1).numpy())

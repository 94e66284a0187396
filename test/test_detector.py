"""The Grounding DINO path, with a tiny model in place of the real weights."""

import numpy as np
import pytest
import torch
import transformers
from rigs import table

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.geometry import invert, transform_points
from graphcot_ros.core.parameters import SAM_MODEL, SIGLIP_MODEL, SceneGraphParameters
from graphcot_ros.perception.detection import split_by_detections
from graphcot_ros.perception.detector import Detector
from graphcot_ros.perception.jobs import Split
from graphcot_ros.perception.models import Models
from graphcot_ros.perception.proposals import square_window
from graphcot_ros.perception.sam import Sam
from graphcot_ros.perception.stage import Perception


@pytest.fixture(scope="module")
def tiny_dino(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dino")
    torch.manual_seed(0)
    small = {
        "hidden_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "intermediate_size": 16,
    }
    config = transformers.GroundingDinoConfig(
        backbone_config=transformers.SwinConfig(
            embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, out_indices=[2, 3, 4]
        ),
        text_config=transformers.BertConfig(vocab_size=1100, **small).to_dict(),
        d_model=32,
        num_queries=6,
        encoder_layers=1,
        decoder_layers=2,
        encoder_ffn_dim=32,
        decoder_ffn_dim=32,
        encoder_attention_heads=2,
        decoder_attention_heads=2,
    )
    transformers.GroundingDinoForObjectDetection(config).save_pretrained(folder)
    # The model finds phrases by BERT's own ids for these.
    words = {
        0: "[PAD]",
        100: "[UNK]",
        101: "[CLS]",
        102: "[SEP]",
        103: "[MASK]",
        1012: ".",
        500: "mug",
    }
    vocabulary = {words.get(index, f"[unused{index}]"): index for index in range(1100)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text("{}")
    return str(folder)


def test_the_real_loading_code_runs_and_junk_boxes_lose_no_object(models, tiny_dino):
    parameters = SceneGraphParameters(detector_model=tiny_dino)
    with table(Models(parameters)) as rig:
        rig.perception = Perception(parameters)
        boxes = Detector(tiny_dino).boxes(rig.shoot().color)
        assert boxes.shape[1] == 4 and len(boxes) and (boxes[:, :2] <= boxes[:, 2:]).all()
        assert len(rig.pairs(rig.look(3))) == len(rig.true)
    with pytest.raises(BadInputError, match="does not load as 'grounding-dino'"):
        Detector(SIGLIP_MODEL)


def test_a_detectors_boxes_decide_what_is_one_object(models):
    with table(models, "nested", 3) as rig:
        rig.perception = Perception(SceneGraphParameters(detector_model="given below"))
        (job,) = rig.perception.process(rig.shoot())
        rows, columns = square_window(job.view.mask(np.concatenate([g.pixels for g in job.groups])))
        start, end = np.array([[columns.start, rows.start], [columns.stop, rows.stop]])

        class TrueBoxes:
            def boxes(self, image):
                corners = (
                    transform_points(invert(rig.pose), o.box.corners)
                    for o in rig.world.scene.objects
                )
                shares = [
                    (job.view.camera.project(each) - start) / (end - start) for each in corners
                ]
                return np.array(
                    [[*each.min(0), *each.max(0)] for each in shares] + [[0, 0, 0.05, 0.05]]
                )

        objects = split_by_detections(job, TrueBoxes(), Sam(SAM_MODEL))
        models.run_to_end(rig.perception, rig.perception.finish(Split(job, objects)))
        graph = rig.perception.graph()
        paired = rig.pairs(graph)
    assert len(graph.nodes) == len(rig.true), "the box on the bare table gave a node"
    assert graph.edge(paired[6].id, "inside", paired[3].id)
    assert graph.edge(paired[7].id, "touching", paired[4].id)

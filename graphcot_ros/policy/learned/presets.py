"""The sizes of the networks, and how long they train. `small` ones train on 2 CPU cores."""

from msgspec import Struct


class Preset(Struct, frozen=True, forbid_unknown_fields=True):
    width: int  # of a token; for rt2, the rank of what is trained
    layers: int
    hidden: int  # of the layers that read the state
    image: int  # pixels a side
    grid: int  # patches a side
    horizon: int  # rows in a chunk, a tenth of a second apart
    steps: int
    batch: int
    rate: float
    copies: int = 3  # of each frame, in which the arm is set off its course
    every: int = 1  # frame that is learnt from
    rehearsals: int = 128  # steps on which the reinforcement phase is judged
    backbone: str = ""


DINO, SMOLVLM = "facebook/dinov2-small", "HuggingFaceTB/SmolVLM-256M-Instruct"
_DIFFUSION = {
    "small": Preset(32, 4, 320, 64, 4, 12, 6000, 128, 2e-3),
    "full": Preset(256, 8, 1536, 256, 8, 16, 200000, 256, 3e-4),
}
PRESETS = {
    "action_query": {
        "small": Preset(48, 2, 256, 64, 4, 12, 4000, 96, 2e-3),
        "reference": Preset(768, 12, 768, 224, 4, 4, 100000, 128, 1e-4),
        "full": Preset(512, 8, 1024, 256, 8, 16, 200000, 128, 2e-4),
    },
    "diffusion": _DIFFUSION,
    "ghost": _DIFFUSION,
    "rt2": {
        "small": Preset(8, 0, 0, 192, 0, 30, 450, 8, 1.5e-3, 3, 12, 12, SMOLVLM),
        "full": Preset(64, 0, 0, 512, 0, 30, 30000, 64, 3e-4, 3, 2, 128, SMOLVLM),
    },
}
HIGH_LEVEL_PRESETS = {
    "small": Preset(64, 2, 320, 448, 0, 0, 6000, 32, 2e-3, backbone=DINO),
    "full": Preset(256, 4, 1024, 644, 0, 0, 100000, 128, 5e-4, backbone=DINO),
}

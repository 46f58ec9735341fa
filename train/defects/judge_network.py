"""The judge's network: two small dense heads on the frozen backbone."""

import torch
from torch import Tensor, nn

from edge.vision.inspection.judge import CELLS_A_TOKEN, MARK, PART, ROTOR
from edge.vision.inspection.scanner import CLASSES
from train.defects.backbone import FEATURES, WIDTH, Backbone

ROTOR_CLASSES = "sound", "broken_shell", "stain"
PARTS = "other", "hub", "blade"
JUDGE_CLASSES = tuple(
    f"{question}/{answer}"
    for question, answers in ((MARK, CLASSES), (ROTOR, ROTOR_CLASSES), (PART, PARTS))
    for answer in answers
)
HIDDEN = 96
DROPOUT = 0.2


class Head(nn.Module):
    """For each token, the logits of each of its cells. PixelShuffle would lay them out."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.drop = nn.Dropout2d(DROPOUT)
        self.narrow = nn.Conv2d(FEATURES, HIDDEN, 1)
        self.around = nn.Conv2d(HIDDEN, HIDDEN, 3, padding=1)
        self.logits = nn.Conv2d(HIDDEN, classes * CELLS_A_TOKEN**2, 1)

    def forward(self, features: Tensor) -> Tensor:
        own = self.narrow(self.drop(features)).relu()
        return self.logits(own + self.around(own).relu())


class Heads(nn.Module):
    usual: Tensor
    """The last block's mean over marks. What is left tells one mark's looks from another's."""

    def __init__(self) -> None:
        super().__init__()
        self.marks, self.rotor = Head(len(CLASSES)), Head(len(ROTOR_CLASSES) + len(PARTS))
        self.register_buffer("usual", torch.zeros(1, WIDTH, 1, 1))

    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([self.marks(features), self.rotor(features), features[:, -WIDTH:] - self.usual], 1)


def judge_network(backbone: Backbone, heads: Heads) -> nn.Module:
    return nn.Sequential(backbone, heads).eval()

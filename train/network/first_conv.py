"""A first convolution that can also read the last frame's mask."""

from torch import Tensor, nn
from torch.nn import functional


class FirstConv(nn.Conv2d):
    """Takes red, green, blue and the mask. An unknown mask is 0, so leaving its channel out is the same."""

    def __init__(self, plain: nn.Conv2d) -> None:
        super().__init__(
            4, plain.out_channels, plain.kernel_size[0], 2, plain.kernel_size[0] // 2, bias=False
        )

    def forward(self, pictures: Tensor) -> Tensor:
        weight = self.weight[:, : pictures.shape[1]]
        return functional.conv2d(pictures, weight, None, self.stride, self.padding)

"""Each step's batch, on the device that trains."""

from collections.abc import Iterator

import torch

from train.sampling.batches import Batch, Batches

REPEAT_LAG = 31
"""The new batches between two uses of one: enough for the optimizer's momentum to forget it."""


def feed(batches: Batches, steps: range, uses: int, workers: int, device: torch.device) -> Iterator[Batch]:
    """A GPU learns from a batch faster than the CPU cuts one, so each may serve `uses` steps."""
    numbers = [step // uses - step % uses * REPEAT_LAG for step in steps]
    last_steps = dict(zip(numbers, steps, strict=True))
    loader = torch.utils.data.DataLoader(
        batches, None, sampler=list(last_steps), num_workers=workers, pin_memory=device.type == "cuda"
    )
    fresh, held = iter(loader), {}
    for step, number in zip(steps, numbers, strict=True):
        if number not in held:
            held[number] = Batch(*(each.to(device, non_blocking=True) for each in next(fresh)))
        yield held.pop(number) if step == last_steps[number] else held[number]

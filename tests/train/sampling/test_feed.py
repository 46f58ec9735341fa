from collections import Counter

import torch

from train.sampling.batches import Batch
from train.sampling.feed import REPEAT_LAG, feed

CPU = torch.device("cpu")


class Numbered(torch.utils.data.Dataset):
    def __init__(self):
        self.cut = []

    def __getitem__(self, number):
        self.cut.append(number)
        return Batch(*torch.full((4,), number))


def numbers(batches, steps, uses):
    return [int(batch.pictures) for batch in feed(batches, steps, uses, 0, CPU)]


def test_a_batch_is_cut_once_and_used_again_much_later():
    batches = Numbered()
    fed = numbers(batches, range(900), 3)
    assert sorted(batches.cut) == sorted(set(fed))
    assert {Counter(fed)[number] for number in range(200)} == {3}
    first, second, third = (step for step, number in enumerate(fed) if number == 100)
    assert min(second - first, third - second) >= 3 * REPEAT_LAG


def test_a_resumed_run_is_fed_the_same_batches():
    assert numbers(Numbered(), range(200, 400), 3) == numbers(Numbered(), range(400), 3)[200:]
    assert numbers(Numbered(), range(5, 9), 1) == [5, 6, 7, 8]

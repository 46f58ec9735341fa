import cv2
import numpy as np
import pytest

from train.defects.renders import RenderPlan, cached_render, render
from train.defects.rotors import BROKEN, HUB, STAIN, RotorSampler
from train.defects.surfaces import SOUND
from train.scenes.turbine.rotor_editor import BREAKS


@pytest.mark.parametrize("kind", BREAKS)
def test_a_break_changes_the_picture_where_its_label_says(kind):
    pairs = [[render(RenderPlan(seed, 160, 60, each)) for each in (None, kind)] for seed in range(4)]
    sound, broken = max(pairs, key=lambda pair: pair[1].broken.sum())
    change = cv2.absdiff(sound.bgr, broken.bgr).mean(axis=2)
    assert not sound.broken.any() and broken.broken.sum() > 30
    assert change[broken.broken > 0].mean() > 15 > 3 * np.median(change)


def test_a_cached_render_reads_back_the_same(tmp_path):
    plan = RenderPlan(1, 96, 50, "panel")
    assert all(map(np.array_equal, render(plan), cached_render(plan, tmp_path)))


def test_windows_show_breaks_and_stains_darker_than_the_paint_and_some_have_no_hub(tmp_path):
    renders = [render(RenderPlan(seed, 192, 90)) for seed in range(4)]
    cv2.imwrite(str(tmp_path / "field.png"), renders[0].bgr[:40, :40])
    sampler = RotorSampler([], renders, *[[tmp_path / "field.png"]] * 2, np.random.default_rng(0))
    pictures, labels = map(
        np.stack, zip(*(sampler.patch(sampler.spot(), 224, 7) for _ in range(40)), strict=True)
    )
    grey, (damage, parts) = pictures[:, 3::7, 3::7, 1], labels.swapaxes(0, 1)
    paint = grey[(damage == SOUND) & (parts == HUB)].mean()
    assert grey[damage == BROKEN].mean() < 0.6 * paint and grey[damage == STAIN].mean() < 0.95 * paint
    assert 0 < (parts != HUB).all(axis=(1, 2)).sum() < 15

"""Verdicts on some photos of a turbine, through a real logbook, and what they do for its other photos."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.trials.cases import labelled
from benchmarks.trials.photos import scores_on
from calib.learn import learn
from edge.batch.card import segment_card
from edge.logbook.book import Logbook
from edge.logbook.storing.database import FILE_NAME
from edge.runtime.bundle import Bundle
from edge.runtime.model import open_model
from edge.scoring.labels import read_split
from edge.vision.pipeline import Pipeline
from train.defects.marks import read_marks

VERDICTS = 20


def verdict_trial(data: Path, bundle: Bundle) -> Iterator[str]:
    """The labels stand in for the inspector. The other photos are of the same flights, and `val` is not."""
    split = data / "hubs" / "train"
    marks = read_marks(split)
    photos = [one.image_path for one in read_split(split) if one.site == "dtu" and marks[one.name.casefold()]]
    with tempfile.TemporaryDirectory() as scratch:
        card, results, taught = (Path(scratch, name) for name in ("card", "results", "taught"))
        card.mkdir()
        for photo in photos[::3]:
            shutil.copy(photo, card)
        segment_card(card, results, model=bundle.folder, workers=1)
        with Logbook(results / FILE_NAME) as logbook:
            logbook.add([results])
            defects = [defect for one in logbook.inspections() for defect in logbook.defects(one.id)]
            real = {
                defect.id: any(
                    defect.best.box.overlap(box) for _, box in marks[Path(defect.best.source).stem]
                )
                for defect in defects
            }
            false = [defect for defect, is_real in real.items() if not is_real][: 3 * VERDICTS // 4]
            true = [defect for defect, is_real in real.items() if is_real][: VERDICTS - len(false)]
            for defect in false + true:
                logbook.edit.set_verdict(defect, "confirmed" if real[defect] else "dismissed")
        started_s = time.process_time()
        learn([results], taught, bundle.folder)
        spent_s = time.process_time() - started_s
        yield f"{len(true)} confirmed and {len(false)} dismissed, learnt in {spent_s:.1f} s of CPU"
        others = tuple(photo.stem for photo in photos[1::3])
        for name, folder in ("before", bundle.folder), ("after", taught):
            with open_model(folder) as model:
                pipeline = Pipeline.of(model)
                yield f"  other photos {name}: {scores_on(labelled(split, others), pipeline)}"
                yield f"  val {name}: {scores_on(labelled(data / 'hubs' / 'val'), pipeline)}"

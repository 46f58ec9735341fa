"""The logbook's CPU time on small and large inputs.

python -m benchmarks.logbook card | sightings | years | live
"""

import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from benchmarks.made_up.cards import NOON, aimed, card, found, listed, looks_round, photo, spot
from benchmarks.made_up.messages import finding, health, mask
from edge.logbook.book import Logbook
from edge.logbook.matching.surface import rotated

app = typer.Typer()


@contextmanager
def timed(what: str) -> Iterator[None]:
    start_s = time.process_time()
    yield
    print(f"{what}: {time.process_time() - start_s:.3f} s")


def farm(turbines: int) -> list:
    return [listed(f"T{index}", spot(index % 15 * 400, index // 15 * 400)) for index in range(turbines)]


def survey(turbines: int, photos: int, defects: int, sightings: int, year: int = 0) -> list:
    """Each turbine's defects lie round its hub, and each shows in so many photos."""
    chance, files = random.Random(year), []
    for index, turbine in enumerate(farm(turbines)):
        for number in range(photos):
            marks = [
                found(
                    [axis + chance.gauss(0, 0.1) for axis in rotated((0.8, 0, 0.9), 360 * defect / defects)],
                    at=(620 + 70 * defect, 600),
                    pattern=defect,
                )
                for defect in range(defects)
                if (number - defect) % photos < sightings
            ]
            yaw = number * 200 / (photos - 1) - 100
            pose = aimed(turbine.position, yaw, utc_s=NOON + year * 365 * 86_400 + index * 600 + number)
            files.append(photo(f"{index}-{number}.jpg", yaw, *marks, pose=pose))
    return files


@app.command("card")
def import_card() -> None:
    """25 photos and 10 defects a turbine, each seen three times, with no list."""
    for turbines in 20, 200:
        with tempfile.TemporaryDirectory() as name, Logbook(Path(name, "logbook.sqlite")) as logbook:
            folder = card(Path(name, "card"), survey(turbines, 25, 10, 3))
            for what in "import", "import again":
                with timed(f"{25 * turbines} photos, {what}"):
                    logbook.add([folder])
            with timed(f"{25 * turbines} photos, read every defect"):
                count = sum(len(logbook.defects(one.id)) for one in logbook.inspections())
            print(f"{count} defects")


@app.command()
def sightings() -> None:
    """One turbine with five defects."""
    for count in 50, 500, 5000:
        with tempfile.TemporaryDirectory() as name, Logbook() as logbook:
            folder = card(Path(name), survey(1, count // 5, 5, count))
            with timed(f"{count} sightings, import and merge"):
                logbook.add([folder])
            defects = logbook.defects(logbook.inspections()[0].id)
            with timed(f"{count} sightings in {len(defects)} defects, a verdict"):
                logbook.edit.set_verdict(defects[0].id, "confirmed")


@app.command()
def years(turbines: int = 200) -> None:
    """Six photos and two defects a turbine each year. The last turbine's are all confirmed and graded."""
    with tempfile.TemporaryDirectory() as name, Logbook(path := Path(name, "logbook.sqlite")) as logbook:
        logbook.set_farm(farm(turbines))
        for year in range(10):
            folder = card(Path(name, str(year)), survey(turbines, 6, 2, 2, year))
            with timed(f"year {year + 1}, import"):
                logbook.add([folder])
            last = logbook.inspections(logbook.turbines()[-1].id)[-1]
            for defect in logbook.defects(last.id):
                logbook.edit.set_verdict(defect.id, "confirmed")
                logbook.edit.set_severity(defect.id, 3)
        with timed("list the inspections"):
            logbook.inspections()
        for year, inspection in ("first", logbook.inspections(last.turbine)[0]), ("last", last):
            defect = logbook.defects(inspection.id)[0]
            with timed(f"a verdict in the {year} year"):
                edit = logbook.edit.set_verdict(defect.id, "dismissed")
            with timed("read its queue"):
                logbook.defects(inspection.id)
            with timed("undo it"):
                logbook.edit.undo(edit.id)
        with timed("start an inspection"):
            logbook.start_inspection("T0", NOON + 11 * 365 * 86_400)
        with timed("open it for a report"):
            Logbook.of([path]).close()
        print(f"{path.stat().st_size / 1e6:.0f} MB")


@app.command()
def live(minutes: int = 20) -> None:
    """One flight with telemetry, at 30 masks and 6 looks a second, and a new turbine every five minutes."""
    turbines = farm(200)
    with tempfile.TemporaryDirectory() as name, Logbook(Path(name, "logbook.sqlite")) as logbook:
        logbook.set_farm(turbines)
        for minute in range(minutes):
            messages = [finding("a", minute + 1, 60 * minute)]
            for second in range(60 * minute, 60 * minute + 60):
                pose = aimed(turbines[minute // 5].position, second % 360)
                messages += [mask("a", second + frame / 30, pose=pose) for frame in range(30)]
                messages += [
                    one
                    for step in range(6)
                    for one in looks_round("a", second + step / 6, [second % 360], minute + 1)
                ]
                messages.append(health("a", second + 0.99, findings=minute + 1))
            start_s = time.process_time()
            for message in messages:
                logbook.hear(message, NOON + message.sent_s)
            if minute % 5 == 4:
                print(f"minute {minute + 1}: {(time.process_time() - start_s) / 60 * 1000:.0f} ms a second")


if __name__ == "__main__":
    app()

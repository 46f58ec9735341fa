"""How often a photo goes to the wrong turbine, on made-up cards of a row of turbines with faulty tags.

python -m benchmarks.turbines [CARDS]
"""

from __future__ import annotations

import math
import random
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing

from edge.imaging.aims import aim_of, moved
from edge.imaging.pose import FILM_DIAGONAL_MM, Pose, Position
from edge.logbook.entries import Turbine
from edge.logbook.locating.farm import Farm, turbine_id
from edge.logbook.locating.grouping import Grouping
from edge.logbook.locating.namings import Namings
from edge.logbook.locating.turbine_choice import AimedPicture, locate
from edge.logbook.storing.database import open_to_write
from edge.logbook.storing.schema import STORED, Stretch

FAULTS = "none", "stray ranges", "yaw 40° off", "both", "zero gimbal", "no range", "position only"
TURBINES, HUB_SHARE, NOON = 4, 0.3, 1_800_000_000


def photos(chance: random.Random, row: list[Position], fault: str) -> Iterator[tuple[int, Pose]]:
    """Three to eight of each hub, over its front half, from 20 to 70 m. Hubs are 2 to 6 m wide."""
    hub_m, wind, bias = chance.uniform(2, 6), chance.uniform(0, 360), chance.choice([-40, 40])
    for index, tower in enumerate(row):
        count, usual_m = chance.randint(3, 8), chance.uniform(25, 60)
        for number in range(count):
            yaw, range_m = wind - 90 + 180 * number / (count - 1), usual_m * chance.uniform(0.8, 1.17)
            east, north = math.sin(math.radians(yaw)), math.cos(math.radians(yaw))
            camera = moved(tower, chance.gauss(-east * range_m, 3), chance.gauss(-north * range_m, 3))
            is_stray = fault in ("stray ranges", "both") and chance.random() < 0.3
            gimbal_yaw = chance.gauss(yaw + bias * (fault in ("yaw 40° off", "both")), 2)
            pose = Pose(
                position=camera,
                gimbal_yaw=0 if fault == "zero gimbal" else gimbal_yaw,
                gimbal_pitch=0,
                aircraft_yaw=chance.gauss(yaw, 15),
                focal_35mm=FILM_DIAGONAL_MM * range_m * HUB_SHARE / hub_m,
                range_m=None if fault == "no range" else range_m + is_stray * chance.uniform(60, 300),
            )
            yield index, Pose(position=camera) if fault == "position only" else pose


def trial(seed: int, fault: str, has_list: bool, namings: Namings) -> Counter[str]:
    chance = random.Random(seed)
    apart_m, angle = 100 * 5 ** chance.random(), chance.uniform(0, math.tau)
    steps = [(at * apart_m * math.sin(angle), at * apart_m * math.cos(angle)) for at in range(TURBINES)]
    row = [moved(Position(55.5, 8.25), *step) for step in steps]
    listed = [moved(one, chance.gauss(0, 4), chance.gauss(0, 4)) for one in row] * has_list
    farm = Farm(
        [Turbine(id=turbine_id(f"T{at}"), name=f"T{at}", position=one) for at, one in enumerate(listed)]
    )
    truth, poses = zip(*photos(chance, row, fault), strict=True)
    aims = filter(None, (aim_of(pose, HUB_SHARE) for pose in poses))
    found = locate([AimedPicture(aim, 20 * at + 60 * truth[at]) for at, aim in enumerate(aims)], farm)
    stretches = [
        Stretch(
            subject=str(at),
            kind="photo",
            folder="card",
            utc_s=NOON + at,
            at_hub=True,
            location=one.location,
            rivals=one.rivals,
        )
        for at, one in enumerate(found)
    ]
    counts, taken = Counter(photos=len(poses)), set()
    for draft, own in sorted(Grouping(stretches, [], namings, farm).drafts, key=lambda pair: -len(pair[1])):
        shown = Counter(truth[int(one.subject)] for one in own)
        named = (at for at in range(len(listed)) if turbine_id(f"T{at}") == draft.turbine)
        meant = next(named, shown.most_common(1)[0][0])
        counts["wrong, in doubt" if draft.shortfalls else "wrong, unsaid"] += len(own) - shown[meant]
        counts.update({"inspections": 1, "in doubt": bool(draft.shortfalls), "doubled": meant in taken})
        taken.add(meant)
    return counts


def main(cards: int) -> None:
    columns = "photos", "wrong, unsaid", "wrong, in doubt", "inspections", "in doubt", "doubled"
    print("| list | fault |", " | ".join(columns), "|")
    with closing(open_to_write(None)) as database:
        for table in STORED:
            table.create(database)
        for has_list in True, False:
            for fault in FAULTS:
                counts = sum(
                    (trial(seed, fault, has_list, Namings(database)) for seed in range(cards)), Counter[str]()
                )
                print(
                    "|",
                    "yes" if has_list else "no",
                    "|",
                    fault,
                    "|",
                    *(f"{counts[one]} |" for one in columns),
                )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)

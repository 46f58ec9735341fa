"""Random imports, edits, restarts and upgrades: refs hold, verdicts stay put, and nothing open is green."""

import gzip
import random
import secrets
from collections import Counter
from pathlib import Path

import pytest

from benchmarks.made_up.cards import NOON, SITE, aimed, card, everything, found, listed, photo, sign_off, spot
from edge.errors import HubwatchError
from edge.imaging.box import Box
from edge.logbook import matching
from edge.logbook.book import Logbook

FARM = [listed("WTG01", SITE), listed("WTG02", spot(500))]
MARKS = [
    found((1.2, 0.5, 0.2), pattern=1),
    found((0.6, -0.7, -0.5), "crack", at=(700, 900), pattern=2),
    found((1.0, -0.3, 0.7), "stain", at=(1100, 400), pattern=3),
    found((1.1, 0.6, 0.1), at=(960, 620), pattern=4),
]
FORMAT_2 = Path(__file__).parent / "format-2.sqlite.gz"


class Years:
    """Keeps its own list of what the inspector said, and of each ref that was ever shown."""

    def __init__(self, folder, chance, monkeypatch):
        self.folder, self.chance, self.monkeypatch = folder, chance, monkeypatch
        self.logbook = Logbook(folder / "logbook.sqlite")
        self.logbook.set_farm(FARM)
        self.cards, self.owners, self.closed = 0, {}, set()
        self.judged = {
            one.best.id: (one.ref, one.verdict, one.severity)
            for one in self.defects()
            if one.verdict != "unreviewed"
        }

    def defects(self):
        rows = self.logbook.inspections()
        return [one for row in rows for one in self.logbook.defects(row.id) + self.logbook.faint(row.id)]

    def pick(self, condition=bool):
        return next(iter(self.chance.sample(fit := list(filter(condition, self.defects())), len(fit))), None)

    def fly(self):
        self.cards += 1
        chance, turbine = self.chance, self.chance.choice(FARM)
        utc_s = NOON + chance.randrange(4) * 365 * 86_400 + chance.choice([0, 86_400]) + self.cards * 10
        marks = [one.but(score=chance.uniform(0.4, 1)) for one in MARKS if chance.random() < 0.3]
        files = [
            photo(
                f"{self.cards}-{yaw}.jpg",
                yaw,
                *(() if yaw // 80 else marks),
                pose=aimed(turbine.position, yaw, utc_s=utc_s),
            )
            for yaw in (0, chance.randrange(1, 20), 90, -90)
        ]
        self.logbook.add([card(self.folder / str(self.cards), files)])

    def judge(self):
        if defect := self.pick():
            verdict, grade = self.chance.choice(["confirmed", "dismissed"]), self.chance.randint(1, 5)
            groups = {one.ref + one.inspection: one.sightings for one in self.defects()}
            self.logbook.edit.set_verdict(defect.id, verdict)
            self.logbook.edit.set_severity(defect.id, grade)
            assert {one.ref + one.inspection: one.sightings for one in self.defects()} == groups
            self.forget(defect)
            self.judged[defect.best.id] = defect.ref, verdict, grade

    def forget(self, *defects):
        for sighting in (one for defect in defects for one in defect.sightings):
            self.judged.pop(sighting.id, None)

    def draw(self):
        pictures = [one for row in self.logbook.inspections() for one in self.logbook.pictures(row.id)]
        if drawable := [one for one in pictures if self.logbook.picture_jpeg(one)]:
            with self.logbook.edit.once(key := f"{self.chance.getrandbits(64):016x}"):
                self.logbook.edit.draw_defect(self.chance.choice(drawable).id, Box(900, 600, 40, 20), "crack")
            self.logbook.edit.set_severity(key, 5)
            self.judged[key] = self.logbook.defect(key).ref, "confirmed", 5

    def merge(self):
        one = self.pick()
        if other := one and self.pick(lambda each: each.inspection == one.inspection and each.id != one.id):
            histories = [*self.logbook.history(one), *self.logbook.history(other)]
            self.logbook.edit.merge_defects([one.id, other.id])
            merged = self.logbook.defect(one.id)
            assert merged.ref in (one.ref, other.ref)
            assert (merged.verdict == "confirmed") == ("confirmed" in (one.verdict, other.verdict))
            self.forget(*histories)
            self.owners[merged.ref] |= self.owners[one.ref] | self.owners[other.ref]

    def split(self):
        if defect := self.pick(lambda one: len(one.sightings) > 1):
            leaving = self.chance.sample(defect.sightings, self.chance.randrange(1, len(defect.sightings)))
            self.logbook.edit.split_defect([one.id for one in leaving])
            refs = {self.logbook.defect(one.id).ref for one in defect.sightings}
            assert len(refs) == 2 and defect.ref in refs
            for key in self.judged.keys() & {one.id for one in defect.sightings}:
                if self.logbook.defect(key).ref != defect.ref:
                    # Of two judged sightings that are parted, only one can keep the ref.
                    assert any(
                        self.was_judged(one)
                        for one in defect.sightings
                        if self.logbook.defect(one.id).ref == defect.ref
                    )
                    self.judged[key] = self.logbook.defect(key).ref, *self.judged[key][1:]

    def was_judged(self, sighting):
        return self.logbook.defect(sighting.id).verdict != "unreviewed"

    def close_one(self):
        rows = [row for row in self.logbook.inspections() if row.unseen]
        if row := rows and self.chance.choice(rows):
            unseen = self.chance.choice(row.unseen)
            self.logbook.edit.set_state(unseen.defect, row.id, "repaired")
            self.closed |= {one.id for one in self.logbook.defect(unseen.defect).sightings}

    def delete_and_restore(self):
        if rows := self.logbook.inspections():
            row = self.chance.choice(rows)
            still_open = {one.record for one in self.logbook.open_defects(row.turbine)}
            if any(
                one.verdict == "confirmed" and one.record in still_open
                for one in self.logbook.defects(row.id)
            ):
                with pytest.raises(HubwatchError, match="still open"):
                    self.logbook.edit.delete_inspection(row.id)
            else:
                self.logbook.edit.undo(self.logbook.edit.delete_inspection(row.id).id)

    def restart(self):
        before = everything(self.logbook, with_refs=True)
        self.logbook.close()
        self.logbook = Logbook(self.logbook.path)
        self.logbook.add([self.folder])
        assert everything(self.logbook, with_refs=True) == before

    def upgrade(self):
        self.logbook.close()
        self.monkeypatch.setattr(matching, "RULE_VERSION", secrets.token_hex())
        self.logbook = Logbook(self.logbook.path)

    def check(self):
        logbook, defects = self.logbook, self.defects()
        assert {
            key: (one.ref, one.verdict, one.severity) for key in self.judged for one in [logbook.defect(key)]
        } == self.judged
        assert max(Counter((one.ref, one.inspection) for one in defects).values(), default=1) == 1
        for ref in {one.ref for one in defects}:
            same = [one for one in defects if one.ref == ref]
            sightings = {each.id for one in same for each in one.sightings}
            assert len({(one.turbine, one.record) for one in same}) == 1
            assert not self.owners.setdefault(ref, sightings).isdisjoint(sightings), "a ref was used again"
            self.owners[ref] |= sightings
        for row in logbook.inspections():
            if not row.checked_by_inspector and all(side.picture for side in row.side_pictures):
                sign_off(logbook, row)
        for defect in defects:
            history = logbook.history(defect)
            was_closed = any(one.id in self.closed for each in history for one in each.sightings)
            if defect.verdict == "confirmed" and not was_closed:
                later = logbook.inspections(defect.turbine)[logbook.inspection(defect.inspection).rank :]
                assert {(one.result, one.is_green) for one in later} == {("findings_confirmed", False)}
            assert not (defect.is_open and logbook.inspection(defect.inspection).is_green)


STEPS = {
    "fly": 6,
    "judge": 6,
    "draw": 1,
    "merge": 2,
    "split": 3,
    "close_one": 2,
    "delete_and_restore": 1,
    "restart": 1,
    "upgrade": 1,
}


@pytest.mark.parametrize("seed", range(6))
def test_what_an_inspector_recorded_stays(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    if seed % 2:
        (tmp_path / "logbook.sqlite").write_bytes(gzip.decompress(FORMAT_2.read_bytes()))
    years = Years(tmp_path, chance, monkeypatch)
    try:
        for step in ["fly", *chance.choices(list(STEPS), list(STEPS.values()), k=30)]:
            getattr(years, step)()
            years.check()
    finally:
        years.logbook.close()

from edge.link.messages import HealthMessage, MaskMessage, PreviewMessage
from edge.link.requests import Request, Status
from edge.link.scheduler import RequestScheduler
from tests.link.rig import finding_message


def mask(seq, preview=1):
    return MaskMessage(boot="now", seq=seq, frame=seq, width=9, height=9, preview=preview)


def acquainted(findings=None, cursors=None):
    scheduler = RequestScheduler(cursors or {}, previews=True)
    for ask in "index", "status":
        request = scheduler.next_request(0)
        assert request.ask == ask
        scheduler.answered(request, Status(boot="now", findings=findings or {}), 0.05, 0)
    return scheduler


def asks_for_preview(scheduler, now_s):
    request = scheduler.next_request(now_s)
    if request and request.ask == "status":
        scheduler.answered(request, Status(boot="now", preview=9), 0.05, now_s)
        request = scheduler.next_request(now_s)
    return request is not None and request.ask == "preview"


def test_previews_stop_while_masks_are_being_dropped():
    scheduler = acquainted()
    scheduler.heard(mask(1), 0.1)
    assert asks_for_preview(scheduler, 0.1)
    scheduler.heard(mask(3), 0.2)
    assert not asks_for_preview(scheduler, 2.0)
    assert asks_for_preview(scheduler, 2.3)


def test_a_preview_is_followed_by_a_pause_as_long_as_it_held_the_link():
    scheduler = acquainted()
    scheduler.answered(Request("preview"), PreviewMessage(seq=1, mask=mask(1), jpeg=b""), 1.0, 1.0)
    assert not asks_for_preview(scheduler, 1.8)
    assert asks_for_preview(scheduler, 2.0)


def test_this_flights_findings_come_before_old_ones_and_those_before_previews():
    scheduler = acquainted({"old": 5, "now": 1}, cursors={"old": 4})
    scheduler.heard(mask(1), 0.1)
    for boot, seq in ("now", 1), ("old", 5):
        request = scheduler.next_request(0.1)
        assert (request.ask, request.boot, request.after) == ("finding", boot, seq - 1)
        assert scheduler.answered(request, finding_message(boot, seq), 0.05, 0.1)
        assert not scheduler.answered(request, finding_message(boot, seq), 0.05, 0.1)
    assert asks_for_preview(scheduler, 0.1)


def test_health_that_the_feed_dropped_comes_with_the_status_and_only_once():
    scheduler, health = acquainted(), HealthMessage(boot="now", seq=4, state="no_video")
    assert scheduler.answered(Request("status"), Status(boot="now", health=health), 0.05, 1) == health
    assert not scheduler.heard(health, 1)


def test_an_unreadable_finding_does_not_hold_up_the_next():
    scheduler = acquainted({"now": 2})
    scheduler.pass_over(scheduler.next_request(0.1))
    assert scheduler.next_request(0.1).after == 1


def test_a_long_round_trip_is_not_taken_for_a_busy_link():
    scheduler, now_s, previews = RequestScheduler({}, previews=True), 0.0, 0
    while now_s < 10:
        request = scheduler.next_request(now_s)
        is_preview = request and request.ask == "preview"
        took_s = 0.33 if is_preview else 0.25 if request else 0.01  # 20 kB at 2 Mbit/s takes 0.08 s.
        now_s, previews = now_s + took_s, previews + bool(is_preview)
        if request:
            preview = PreviewMessage(seq=previews, mask=mask(1), jpeg=b"")
            scheduler.answered(
                request, preview if is_preview else Status(boot="now", preview=99), took_s, now_s
            )
    assert previews >= 22

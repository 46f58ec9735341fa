import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from edge.imaging.pose import Position
from edge.video.position import Telemetry, photo_position

GPS = ExifTags.GPS


def cue(second, text):
    return f"{second + 1}\n00:00:{second:02},000 --> 00:00:{second + 1:02},000\n{text}\n\n"


def test_an_m300_writes_latitude_first(shared_data):
    telemetry = Telemetry.beside(shared_data / "dji" / "matrice_300.MP4")
    assert telemetry.at(0.5) == Position(36.6146, -6.1120, height_m=0.3)
    assert telemetry.at(200.9) == Position(36.6167, -6.1142, height_m=82.0)


def test_a_cut_off_file_with_longitude_first_gives_nothing_past_its_end(shared_data):
    telemetry = Telemetry.beside(shared_data / "dji" / "broken_incomplete.mp4")
    assert telemetry.at(1.5) == Position(-34.7383, -58.4563, height_m=20.1)
    assert telemetry.at(30) is None


@pytest.mark.parametrize(
    "text",
    [
        "GPS(55.5,-8.25,0.0M) BAROMETER:90.5M",
        "[iso : 100] [latitude: 55.5] [longitude: -8.25] [rel_alt: 90.500 abs_alt: 120.0]",
        "[latitude : 55.5] [longtitude : -8.25] [rel_alt: 90.5 abs_alt: 120.0]",
        "F/2.8, SS 1000, ISO 100, GPS (-8.25, 55.5, 24), D 10.0m, H 90.50m, H.S 3.2m/s",
    ],
)
def test_dialects_agree(text):
    assert Telemetry(cue(0, text)).at(0.5) == Position(55.5, -8.25, height_m=90.5)


def test_no_fix_is_no_position():
    telemetry = Telemetry(cue(0, "GPS(0.0,0.0,0.0M)") + cue(1, "GPS(95.0,1.0,0.0M)") + cue(2, "GPS(5,1,0M)"))
    assert [telemetry.at(time_s) for time_s in (0.5, 1.5, 2.5)] == [None, None, Position(5, 1)]


def test_subtitles_are_found_as_people_save_them(tmp_path):
    text = "\ufeff" + cue(0, "GPS(55.5,8.25,0.0M)").replace("\n", " \r\n")
    (tmp_path / "dji [1].Srt").write_bytes(text.encode())
    assert Telemetry.beside(tmp_path / "DJI [1].MP4").at(0) == Position(55.5, 8.25)
    assert Telemetry.beside(tmp_path / "other.mp4").at(0) is None


def test_unreadable_subtitles_are_named(tmp_path, caplog):
    (tmp_path / "a.srt").write_text(cue(0, "GPS(55.5,8.25,0.0M)"), encoding="utf-16")
    assert Telemetry.beside(tmp_path / "a.mp4").at(0) is None
    assert "a.srt has no GPS position" in caplog.text


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 75), st.text(max_size=5))
def test_a_cut_never_gives_a_wrong_place(length, rubbish):
    found = Telemetry(cue(0, "GPS(55.5123,-8.2567,0.0M)")[:length] + "\0" + rubbish).at(0.5)
    assert found in (None, Position(55.5123, -8.2567))


def save_photo(path, gps):
    exif = Image.Exif()
    exif[ExifTags.IFD.GPSInfo] = gps
    Image.new("RGB", (8, 8)).save(path, exif=exif)
    return path


def test_photo_tags(tmp_path):
    gps = {
        GPS.GPSLatitudeRef: "S",
        GPS.GPSLatitude: (34, 30, 36),
        GPS.GPSLongitudeRef: "W",
        GPS.GPSLongitude: (58, 15, 0),
        GPS.GPSAltitudeRef: b"\x01",
        GPS.GPSAltitude: 4.5,
    }
    assert photo_position(save_photo(tmp_path / "a.jpg", gps)) == Position(-34.51, -58.25, altitude_m=-4.5)
    del gps[GPS.GPSLongitudeRef]
    assert photo_position(save_photo(tmp_path / "b.jpg", gps)) is None
    assert photo_position(save_photo(tmp_path / "c.jpg", {})) is None


def test_distance_crosses_the_date_line():
    assert Position(60, 179.999).distance_m(Position(60, -179.999)) == pytest.approx(111.2, abs=0.1)

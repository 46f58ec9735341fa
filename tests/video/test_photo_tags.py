import random
import shutil
from pathlib import Path

import pytest
from PIL.TiffImagePlugin import IFDRational

from edge.imaging.pose import Pose, Position
from edge.video.dji_names import parse_name
from edge.video.files import read_video
from edge.video.photo_tags import photo_pose
from tests.video.tagged import GPS, TAG, dji_xmp, save_tagged

SOUTH_WEST = {
    GPS.GPSLatitudeRef: "S",
    GPS.GPSLatitude: (34, 30, 36),
    GPS.GPSLongitudeRef: "W",
    GPS.GPSLongitude: (58, 15, 0),
}


def test_a_real_h20t_photo_even_when_cut_off(shared_data, tmp_path):
    path = shared_data / "dji" / "DJI_20220602143532_0191_T.JPG"
    (cut := tmp_path / "cut.jpg").write_bytes(path.read_bytes()[:30_000])
    expected = Pose(
        position=Position(51.36612992, 12.30895111, 94.992, 252.475),
        utc_s=1654173332,
        local_time="2022-06-02T14:35:32",
        gimbal_yaw=6,
        gimbal_pitch=-90,
        gimbal_roll=0,
        aircraft_yaw=3.1,
        focal_35mm=58,
        range_m=71.085,
        target=Position(51.366127, 12.3089514, 23.917, 181.4),
        lens="thermal",
    )
    assert photo_pose(path) == photo_pose(cut) == expected


@pytest.mark.parametrize("name", ["DJI_H20T.jpg", "M30T_DJI_0005_R.JPG"])
def test_a_renamed_thermal_photo_is_still_thermal(shared_data, tmp_path, name):
    assert photo_pose(shutil.copy(shared_data / "dji" / name, tmp_path / "a.jpg")).lens == "thermal"


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp"])
@pytest.mark.parametrize(
    "sloppy",
    [
        {},
        {GPS.GPSLatitudeRef: "south"},
        {GPS.GPSLongitude: (58, 15, IFDRational(0, 0))},
        {GPS.GPSLongitude: 58.25},
    ],
)
def test_gps_tags(tmp_path, name, sloppy):
    gps = SOUTH_WEST | {GPS.GPSAltitudeRef: b"\x01", GPS.GPSAltitude: 4.5} | sloppy
    pose = photo_pose(save_tagged(tmp_path / name, gps=gps))
    assert pose.position == Position(-34.51, -58.25, altitude_m=-4.5)


@pytest.mark.parametrize(
    "gps",
    [
        {},
        SOUTH_WEST | {GPS.GPSLongitudeRef: ""},
        SOUTH_WEST | {GPS.GPSStatus: "V"},
        SOUTH_WEST | {GPS.GPSLatitude: (0, 0, 0), GPS.GPSLongitude: (0, 0, 0)},
    ],
)
def test_a_doubtful_position_is_none(tmp_path, gps):
    assert photo_pose(save_tagged(tmp_path / "a.jpg", gps=gps)) is None


@pytest.mark.parametrize(
    "xmp",
    [
        dji_xmp(GpsLatitude="+55.5", GpsLongitude="-8.25", GimbalYawDegree="+12.50", GimbalPitchDegree=""),
        dji_xmp(GPSLatitude=" 55,5", GpsLongtitude="-8,25", GimbalYawDegree="12,5", GimbalRollDegree="nan"),
        "><d:GpsLatitude>55.5</d:GpsLatitude><d:GpsLongitude>-8.25</d:GpsLongitude>"
        "<d:GimbalYawDegree>12.5</d:GimbalYawDegree></rdf:Description",
    ],
)
def test_xmp_as_cameras_and_editors_write_it(tmp_path, xmp):
    pose = photo_pose(save_tagged(tmp_path / "a.jpg", xmp=xmp))
    assert pose == Pose(position=Position(55.5, -8.25), gimbal_yaw=12.5)


@pytest.mark.parametrize(("status", "distance"), [("TooFar", 80), ("NoSignal", 80), ("Normal", "0.000")])
def test_a_rangefinder_that_missed_gives_no_range_or_target(tmp_path, status, distance):
    xmp = dji_xmp(LRFStatus=status, LRFTargetDistance=distance, LRFTargetLat=55, LRFTargetLon=8)
    assert photo_pose(save_tagged(tmp_path / "a.jpg", xmp=xmp)) is None


@pytest.mark.parametrize(("ratio", "focal"), [(2.0, 400), (0.0, 200), (IFDRational(0, 0), 200)])
def test_digital_zoom_lengthens_the_focal_length(tmp_path, ratio, focal):
    exif = {TAG.FocalLengthIn35mmFilm: 200, TAG.DigitalZoomRatio: ratio}
    assert photo_pose(save_tagged(tmp_path / "a.jpg", exif=exif)).focal_35mm == focal


@pytest.mark.parametrize(
    ("tag", "time"),
    [("2026-06-01 10:00:05\0", "10:00:05"), ("0000:00:00 00:00:00", "09:00:00"), ("  :  :  ", "09:00:00")],
)
def test_the_name_stands_in_for_a_blank_time(tmp_path, tag, time):
    path = save_tagged(tmp_path / "DJI_20260601090000_0001_Z.JPG", exif={TAG.DateTimeOriginal: tag})
    assert photo_pose(path) == Pose(local_time=f"2026-06-01T{time}", lens="zoom")


@pytest.mark.parametrize(
    ("name", "lens"),
    [
        ("dji_20260601090000_0001_t.jpg", "thermal"),
        ("DJI_20260601090000_0001_V.JPG", "visible"),
        ("DJI_20260601090000_0001_W_point3 (1).JPG", "wide"),
        ("WTG07 DJI_0012_THRM.JPG", "thermal"),
        ("DJI_20260601090000_0002_S.MP4", "screen"),
        ("DJI_0012_top.JPG", None),
        ("WTG07_2026_R.jpg", None),
    ],
)
def test_the_lens_in_a_name(name, lens):
    assert parse_name(Path(name)).lens == lens


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_damaged_tags_never_raise(tmp_path):
    exif = {TAG.FocalLengthIn35mmFilm: 200, TAG.DateTimeOriginal: "2026:06:01 10:00:05"}
    data = save_tagged(path := tmp_path / "DJI_0001_W.JPG", gps=SOUTH_WEST, exif=exif).read_bytes()
    chance = random.Random(0)
    for _ in range(400):
        damaged = bytearray(data)
        for _ in range(3):
            damaged[chance.randrange(260)] = chance.choice([0, 1, 2, 5, 7, 255, chance.randrange(256)])
        path.write_bytes(damaged)
        assert photo_pose(path).lens == "wide"


def test_a_played_folder_gives_each_photo_its_pose(tmp_path):
    save_tagged(tmp_path / "1.jpg", gps=SOUTH_WEST)
    save_tagged(tmp_path / "2.jpg")
    assert [frame.pose for frame in read_video(tmp_path)] == [Pose(position=Position(-34.51, -58.25)), None]

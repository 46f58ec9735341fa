import numpy as np
import pytest
from PIL import Image

from edge.errors import HubwatchError
from edge.video import photo
from edge.video.photo import list_photos, read_photo
from tests.video.clips import difference, panning

BGR = panning(1)[0]
IMAGE = Image.fromarray(BGR[..., ::-1])
UNDO_ORIENTATION = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


@pytest.mark.parametrize("name", ["a.JPG", "a.png", "a.tif"])
@pytest.mark.parametrize("orientation", UNDO_ORIENTATION)
def test_is_upright(tmp_path, name, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    IMAGE.transpose(UNDO_ORIENTATION[orientation]).save(tmp_path / name, exif=exif)
    assert difference(read_photo(tmp_path / name).pixels, BGR) < 5


@pytest.mark.parametrize(
    ("name", "mode"),
    [("é 1.jpg", "RGB"), ("a.jpg", "CMYK"), ("a.png", "RGBA"), ("a.bmp", "RGB"), ("a.webp", "RGB")],
)
def test_colours_survive_the_format(tmp_path, name, mode):
    IMAGE.convert(mode).save(tmp_path / name, quality=95)
    assert difference(read_photo(tmp_path / name).pixels, BGR) < 3


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257)])
def test_grey_of_either_depth(tmp_path, name, scale):
    Image.fromarray(BGR[..., 0] * scale).save(tmp_path / name)
    assert np.array_equal(read_photo(tmp_path / name).pixels, BGR[..., [0, 0, 0]])


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.bmp", "a.webp", "a.tif"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.95])
def test_cut_off_is_refused(tmp_path, name, kept):
    path = tmp_path / name
    IMAGE.save(path, comment=b"a thumbnail's end: \xff\xd9")
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(HubwatchError, match=name):
        read_photo(path)


@pytest.mark.parametrize("options", [{}, {"optimize": True}, {"progressive": True}])
@pytest.mark.parametrize("zeroed", [(0.5, 1), (0.98, 1), (0.4, 0.7), (0.7, 0.999)])
def test_zeros_in_place_of_data_are_refused(tmp_path, capfd, options, zeroed):
    IMAGE.save(path := tmp_path / "a.jpg", quality=95, **options)
    data = path.read_bytes()
    start, end = (int(len(data) * share) for share in zeroed)
    path.write_bytes(data[:start] + bytes(end - start) + data[end:])
    with pytest.raises(HubwatchError, match="cut off or damaged"):
        read_photo(path)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("kept", [0.5, 0.99])
def test_a_png_that_ends_in_zeros_is_refused(tmp_path, kept):
    IMAGE.save(path := tmp_path / "a.png", compress_level=0)
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * kept)].ljust(len(data), b"\0"))
    with pytest.raises(HubwatchError, match="cut off or damaged"):
        read_photo(path)


def test_padding_is_not_damage(tmp_path):
    IMAGE.save(path := tmp_path / "a.jpg", quality=95)
    data = path.read_bytes()
    path.write_bytes(data[:-2] + bytes(20) + data[-2:] + bytes(5000))
    assert difference(read_photo(path).pixels, BGR) < 3


def test_a_renamed_dng_does_not_pass_as_its_thumbnail(tmp_path):
    IMAGE.save(tmp_path / "a.tif", tiffinfo={50706: b"\1\4\0\0"})
    with pytest.raises(HubwatchError, match="DNG"):
        read_photo(tmp_path / "a.tif")


def test_missing_and_oversized(tmp_path, monkeypatch):
    with pytest.raises(HubwatchError, match="No such file"):
        read_photo(tmp_path / "a.jpg")
    IMAGE.save(tmp_path / "a.jpg")
    monkeypatch.setattr(photo, "MAX_MEGAPIXELS", 0.05)
    with pytest.raises(HubwatchError, match="megapixels"):
        read_photo(tmp_path / "a.jpg")


def test_listing(tmp_path):
    for name in ["DJI_10.JPG", "dji_2.jpeg", "._DJI_10.JPG", "DJI_10.SRT", "Thumbs.db"]:
        (tmp_path / name).touch()
    (tmp_path / "old.png").mkdir()
    assert [path.name for path in list_photos(tmp_path)] == ["dji_2.jpeg", "DJI_10.JPG"]

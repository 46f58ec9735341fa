"""Photos with an H20T's tags."""

from PIL import ExifTags, Image

GPS, TAG = ExifTags.GPS, ExifTags.Base


def save_tagged(path, bgr=None, gps=None, exif=None, xmp=""):
    """`xmp` is the inside of an rdf:Description's opening tag, or all of it from the `>` on."""
    tags = Image.Exif()
    tags[TAG.Make] = "DJI"
    tags[ExifTags.IFD.GPSInfo], tags[ExifTags.IFD.Exif] = gps or {}, exif or {}
    path.parent.mkdir(parents=True, exist_ok=True)
    image = Image.new("RGB", (8, 8)) if bgr is None else Image.fromarray(bgr[..., ::-1])
    image.save(path, exif=tags.tobytes())
    if xmp:
        packet = f"http://ns.adobe.com/xap/1.0/\0<rdf:RDF><rdf:Description {xmp}></rdf:RDF>".encode()
        data = path.read_bytes()
        path.write_bytes(data[:2] + b"\xff\xe1" + (len(packet) + 2).to_bytes(2, "big") + packet + data[2:])
    return path


def dji_xmp(**values):
    return " ".join(f'drone-dji:{key}="{value}"' for key, value in values.items())

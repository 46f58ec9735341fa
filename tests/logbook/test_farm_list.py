import random

import pytest

from edge.errors import HubwatchError
from edge.logbook.locating.farm_list import read_farm_list

FARM = [("007", 55.5, 8.25, 4.2), ("Ærø 2", -55.51, -8.5, None)]
KML = """<?xml version="1.0" encoding="UTF-8"?><kml xmlns="http://www.opengis.net/kml/2.2"><Folder>
<Placemark><name>Road</name><LineString><coordinates>8,55 9,56</coordinates></LineString></Placemark>
<Placemark><name> 007 </name><Point><coordinates>
  8.25,55.5,0 </coordinates></Point>
  <ExtendedData><Data name="hub_diameter"><value>4.2</value></Data></ExtendedData></Placemark>
<Placemark><ExtendedData><SchemaData><SimpleData name="Name">Ærø 2</SimpleData></SchemaData></ExtendedData>
  <Point><coordinates>-8.5, -55.51</coordinates></Point></Placemark></Folder></kml>"""


def read(tmp_path, content):
    (tmp_path / "farm").write_bytes(content)
    turbines = read_farm_list(tmp_path / "farm")
    return [(one.name, one.position.latitude, one.position.longitude, one.hub_diameter_m) for one in turbines]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "name,latitude,longitude,hub\n007,55.5,8.25,4.2\nÆrø 2,-55.51,-8.5",
        "sep=;\r\nNorth farm;;\r\n\r\nID;Long;Lat;Turbine name;Hub size (mm)\r\n"
        "1;8,25;55,5;007;4200\r\n;;;;\r\n"
        "2;-8,5;-55,51; Ærø 2 ;\r\n;;;Total;4200\r\n",
        "WTG\tLatitude (°N)\tLongitude (°E)\tHub height\tHub diameter\n\tdeg\tdeg\tm\tm\n"
        "007\t55°30'00\"N\t8°15'E\t90\t4,2 m\nÆrø 2\t55° 30.6' S\tW 8.5\t90\t-\n",
        'Name, Lat, Lon, Spinner\r"007", "55,5", 8.25E+00, 4.2\r"Ærø 2", -55.51, -8.5,\r',
        KML,
    ],
)
def test_a_list_as_people_save_it(tmp_path, text, encoding):
    assert read(tmp_path, text.encode(encoding)) == FARM


@pytest.mark.parametrize(
    "content, words",
    [
        (b"", "columns headed name"),
        (b"name,easting,northing\nT1,452000,6150000", "columns headed name"),
        (b"name,lat,lon\n", "lists no turbine"),
        (b"name,lat,lon\nT1,6150000,452000", "line 2 has '6150000' for a latitude"),
        (b"name,lat,lon\nT1,8.2 E,55.5 N", "for a latitude"),
        (b"name,lat,lon\nT1,55,5,8,25", "more cells than headings"),
        (b"name,lat,lon\nT 1,55,8\nt01,56,8", "line 3 repeats"),
        (b"name,lat,lon\n,55,8", "no name"),
        (b"name,lat,lon,hub\nT1,55,8,90", "hub's diameter"),
        (b"PK\x03\x04", "save it as CSV or KML"),
        (b"<kml><Placemark>", "Cannot read"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(tmp_path, content, words):
    with pytest.raises(HubwatchError, match=words):
        read(tmp_path, content)


@pytest.mark.parametrize("sound", [b"name;lat;lon;hub\nT1;55,5;8 15 00 E;4\n", KML.encode()])
def test_a_damaged_list_is_read_or_refused(tmp_path, sound):
    chance, refused = random.Random(0), 0
    for _ in range(60):
        content = bytearray(sound)
        for _ in range(chance.randint(1, 3)):
            content[chance.randrange(len(content))] = chance.choice(b'\0\n";,.-<&9e\xff')
        try:
            assert all(abs(row[1]) <= 90 and abs(row[2]) <= 180 for row in read(tmp_path, content))
        except HubwatchError:
            refused += 1
    assert refused and read(tmp_path, sound)

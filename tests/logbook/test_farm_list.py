import io
import random
import zipfile

import openpyxl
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


def zipped(name, text):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, text)
    return file.getvalue()


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Turbines")
    for row in (
        ["North farm"],
        [],
        ["WEA", "Breite", "Länge", "Nabendurchmesser [m]"],
        *FARM,
        [],
        ["* WGS 84"],
    ):
        sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_workbooks_and_kml_as_gis_programs_write_it(tmp_path):
    undeclared = KML.replace("<Folder>", '<Folder xsi:schemaLocation="ogckml22.xsd">').encode()
    for content in workbook(), zipped("files/doc.KML", KML), undeclared:
        assert read(tmp_path, content) == FARM
    for name, encoding in ("ВЭУ 2", "windows-1251"), ("2号风机", "GB2312"), ("Çeşme 2", "ISO-8859-9"):
        assert (
            read(tmp_path, KML.replace("UTF-8", encoding).replace("Ærø 2", name).encode(encoding))[1][0]
            == name
        )


@pytest.mark.parametrize(
    "text",
    [
        "Wind Farm,Title,Identity,Hub Height (m),Latitude,Longitude\nNorth,T1,X 1,80,55.5,-8.25",
        "case_id,p_name,t_hh,xlong,ylat\nT1,North,80,-8.25,55.5",
        "X,Y,fid,name\n-8.25,55.5,1,T1",
        'WKT,ref\n"POINT (-8.25 55.5)",T1',
        'Turbine,Coordinates\nT1,"55.5, -8.25"',
        "Name des Windparks;Anzeige-Name der Einheit;Koordinate: Breitengrad (WGS84);Längengrad (WGS84)"
        "\nNord;T1;55,5;-8,25\n\nQuelle: Register, Stand 1.1.2025",
        "Nom de l'éolienne;X;Y;Latitude [°]¹;Longitude [°]¹\nT1;452000;6150000;55,5;-8,25\n¹ WGS 84, 2024",
        "Aerogenerador;Latitud;Longitud (°W)\nT1;55º30'N;8,25",
        "Møllenummer,Breddegrad,Længdegrad\nT1,55.5,-8.25\n* Measured in 2019, 2020, and 2021",
        "Nazwa;Szerokość geograficzna;Długość geograficzna\nT1;55,5;-8,25",
        "name,Latitude (DMS),Latitude,Longitude\nT1,55 30 00 N,55.5,8.25 w",
    ],
)
def test_the_headings_of_registers_and_gis_programs(tmp_path, text):
    assert read(tmp_path, text.encode()) == [("T1", 55.5, -8.25, None)]


def test_unicode_is_never_taken_for_a_code_page(tmp_path):
    text = "name,latitude,longitude,hub\nT 1,55.5,8.25,4.2\nSüd 02,55.5,\N{MINUS SIGN}8.25,4.5\nTotal,111,0,"
    assert read(tmp_path, text.encode())[1:] == [("Süd 02", 55.5, -8.25, 4.5)]


def test_a_column_that_names_the_farm_gives_way_to_the_turbines_numbers(tmp_path):
    assert [row[0] for row in read(tmp_path, b"name,no,lat,lon\nNorth,1,55,8\nNorth,2,56,8")] == ["1", "2"]


@pytest.mark.parametrize(
    "text, words",
    [
        ("T1,55,8.25 O", "west in French"),
        ("Süd,55,8", "Windows-1252"),
        ("Anna,55,8\nBerta,,", "'Berta', has no"),
    ],
)
def test_what_had_to_be_guessed_is_said(tmp_path, caplog, text, words):
    assert len(read(tmp_path, f"name,lat,lon\n{text}".encode("cp1252"))) == 1
    assert words in caplog.text


@pytest.mark.parametrize(
    "content, words",
    [
        (b"", "columns headed name"),
        (b"name,easting,northing\nT1,452000,6150000", "projected coordinates, such as UTM"),
        (b"Nr;X (UTM 32);Y (UTM 32)\n1;452.000,5;6.150.000,5", "projected coordinates"),
        (
            b"Farm;;\nname;here;there\nT1;55,5;8,25",
            "latitude and longitude. Its columns are 'name', 'here', 'there'",
        ),
        (b"Wind farm name,lat,lon\nNorth,55,8", "which column holds the name"),
        (b"name,lat deg,lat min,lon deg,lon min\nT1,55,30,8,15", "differs in lat deg and lat min"),
        (b"name,lat,lon\nT1,-101.2,35.5", "swapped"),
        (b"name,lat,lon\nT1,55,8\nT2,,\nSource: the owner", "line 3 has '' for a latitude"),
        ("name,lat,lon\nЮжный 1,55,8".encode("cp1251"), "encoding.*UTF-8"),
        ("name,lat,lon\nТ1,55,8".encode("cp1251"), "encoding.*UTF-8"),  # noqa: RUF001
        ("name,lat,lon\nÇeşme 1,38,26".encode("cp1254"), "encoding.*UTF-8"),
        ("name,lat,lon\n1号风机,38,106".encode("gbk"), "encoding.*UTF-8"),
        ("name,lat,lon\nŁódź 1,52,19".encode("cp1250"), "encoding.*UTF-8"),
        (b"name,lat,lon\n", "lists no turbine"),
        (b"name,lat,lon\nT1,6150000,452000", "line 2 has '6150000' for a latitude"),
        (b"name,lat,lon\nT1,8.2 E,55.5 N", "for a latitude"),
        (b"name,lat,lon\nT1,55,5,8,25", "more cells than headings"),
        (b"name,lat,lon\nT 1,55,8\nt01,56,8", "line 3 repeats"),
        (b"name,lat,lon\n,55,8", "no name"),
        (b"name,lat,lon,hub\nT1,55,8,90", "hub's diameter"),
        (b"PK\x03\x04", "damaged"),
        (b"\xd0\xcf\x11\xe0", "save it as XLSX or CSV"),
        (b"," * 2**21, "field larger"),
        (b"<kml>" + b"<Placemark>" * 20_000 + b"</Placemark>" * 20_000 + b"</kml>", "lists no turbine"),
        (b"<kml><Placemark>", "Cannot read"),
    ],
    ids=lambda value: repr(value[:40]),
)
def test_what_is_unclear_is_refused_with_its_cause(tmp_path, content, words):
    with pytest.raises(HubwatchError, match=words):
        read(tmp_path, content)


@pytest.mark.parametrize(
    "sound",
    [b"name;lat;lon;hub\nT1;55,5;8 15 00 E;4\n", KML.encode(), workbook(), zipped("a.kml", KML)],
    ids=["csv", "kml", "xlsx", "kmz"],
)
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

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.model.coordinates_table import parse_coordinates
from analytics.model.errors import InputError

GROUND = [(0.5, -2.0), (1203.25, 4.0), (3.0, 12.5)]


@pytest.mark.parametrize(
    "text",
    [
        "0.5,-2\n1203.25,4\n3,12.5",
        "0.5, -2\r\n\r\n1203.25, 4\r\n3, 12.5\r\n",
        "0,5;-2\n1203,25;4\n3;12,5",
        "0,5\t−2\n1.203,25\t4\n3\t12,5",
        '"0,5",-2\n"1 203,25",4\n3,"12,5"',
        '0.5,-2\n"1,203.25",4\n3,12.5',
        "  0.5   -2\n1203.25  4\n3 12.5",
        "0,5 -2,0\n1203,25 4,0\n3,0 12,5",
        "0.5 m -2 m\n1203.25 m 4 m\n3 12.5 m",
        "0.5 m E\t2 m S\n1203.25 m E\t4 m N\n3 m E\t12.5 m N",
        "N 0.5 -2\nE 1203.25 4\nW 3 12.5",
        "name,y,x,height\n,m,m,m\nA,-2,0.5,9\nB,4,1203.25,9\nC,12.5,3,8",
        "(0.5, -2)\n(1203.25, 4)\n(3, 12.5)",
        "1,0.5,-2\n2,1203.25,4\n3,3,12.5",
        "kerb,0.5,-2\ndrain,1203.25,4\npole,3,12.5\nTotal,1206.75,14.5",
        "\ufeffHigh Street survey 2026;;\n;;\nName;Y;X\nA;-2;0,5\n;;\nB;4;1203,25\nC;12,5;3",
        "Point,EASTING,NORTHING,Height\n7,0.5,-2,31\n9,1203.25,4,31\n4,3,12.5,32",
        "Vermessung Straße\nx;y\n0,5;-2\n1203,25;4\n3;12,5".encode("cp1252"),
    ],
)
def test_coordinates_are_read_as_people_save_them(text):
    table = parse_coordinates(text)

    assert (table.ground, table.image_px) == (GROUND, None)


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("10,20,1.5,2.5", None),
        ("x_m,y_m,x_px,y_px\n1.5,2.5,10,20", "metres"),
        ("Image X,Image Y,Ground X (ft),Ground Y (ft)\n10,20,1.5,2.5", "feet"),
        ("x,y,Lat,Lon\n10,20,2.5,1.5", "lonlat"),
        ("X,Y,x,y\n1.5,2.5,10,20", None),
        ("x,y,screen x,screen y\n1.5,2.5,10,20", None),
        ("lat,lon,px,py\n2.5,1.5,10,20", "lonlat"),
        ("u,v,x in feet,y in feet\n10,20,1.5,2.5", "feet"),
        ("u,v,lat,lon\npx,px,deg,deg\n10,20,2.5,1.5", "lonlat"),
        ("x,y,easting,northing\n10,20,1.5,2.5", None),
    ],
)
def test_a_header_says_which_column_is_which_and_the_unit(text, unit):
    table = parse_coordinates(text)

    assert (table.image_px, table.ground, table.unit) == ([(10, 20)], [(1.5, 2.5)], unit)


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("52°30'36.0\"N 1°15'00.0\"W", "latlon"),
        ("52° 30' 36\" N 1° 15' 00\" W", "latlon"),
        ("52°30’36”N 1°15’00”W", "latlon"),
        ("N 52°30.6' W 1°15'", "latlon"),
        ("N 52°30.6', W 1°15'", "latlon"),
        ("52.5100° N 1.2500° W", "latlon"),
        ("52.5100 N, 1.2500 W", None),
        ("52.5100 N 1.2500 W", None),
        ("52.5100,N,1.2500,W", None),
    ],
)
def test_degrees_are_read_with_their_compass_points(text, unit):
    table = parse_coordinates(text)

    assert (table.ground, table.unit) == ([pytest.approx((52.51, -1.25))], unit)


@pytest.mark.parametrize(
    "text", ["Lat (S),Lon (W)\n33.51,70.25", "lat,N/S,lon,E/W\n33.51,S,70.25,W"]
)
def test_south_and_west_under_a_header_are_negative(text):
    table = parse_coordinates(text)

    assert (table.ground, table.unit) == ([(-70.25, -33.51)], "lonlat")


@pytest.mark.parametrize(
    ("text", "metres"),
    [
        ("x (cm),y (cm)\n0,0\n350,0", 3.5),
        ("x_mm,y_mm\n0,0\n3500,0", 3.5),
        ("x (in),y (in)\n0,0\n100,0", 2.54),
        ("0,0\n10 yd,0", 9.144),
    ],
)
def test_other_lengths_become_metres(text, metres):
    table = parse_coordinates(text)

    assert (table.ground[1], table.unit) == (pytest.approx((metres, 0)), "metres")


def test_three_decimals_are_not_thousands_when_that_would_span_kilometres():
    assert parse_coordinates("1,250;3,500\n21,125;3,750").ground == [(1.25, 3.5), (21.125, 3.75)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no row has two numbers"),
        ("x,y\n1,2\n3,four\n5,6", 'line 3, column 2: "four" is not a number'),
        ("(2.5),1\n3,4\n5,6", "line 1, column 1"),
        ("1,2o\n3,4\n5,6", 'line 1, column 2: "2o"'),
        ("1,2\n3,\n5,6", "line 2, column 2: a number is missing"),
        ("5,2,7\n3,4,1\n9,9,9", "3 columns"),
        ("0,0\n3.5 0\n3.5,12\n0,12", "line 2 is not separated like the others"),
        ("0,0\n3 ft,0\n3 ft,12 m", "in ft and m"),
        ("x,y\n0,5,3,5\n7,25,3,75", "the header has 2 columns"),
        ("101,500001.2,5700003.5,31\n107,500008.2,5700002.5,31", "too large to be pixels"),
        ("52°30'N,1°15'W\n1°15'W,52°30'N", "line 2: north and east"),
        ("52°30'N,1°15'W\n52°70'N,1°15'W", "line 2, column 1"),
        ("1.5;2,5\n3;4", "decimal point but"),
        ("530,123\t180,456\n530,140\t180,470", "decimal or a whole number"),
        ("1,2\n3,4".encode("utf-16"), "not UTF-8"),
        pytest.param("1,2\n" * 201, "at most 200", id="many"),
        pytest.param("1" * 300_000, "over 200 kB", id="large"),
    ],
)
def test_an_unclear_table_is_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=f"^points.csv: .*{message}"):
        parse_coordinates(text, "points.csv")


@settings(max_examples=50, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(*[st.integers(-(10**9), 10**9)] * 2), min_size=1, max_size=6),
    st.sampled_from([(",", "."), (";", ","), ("\t", ","), ("\t", "."), (" ", ".")]),
)
def test_any_points_survive_any_dialect(hundredths, dialect):
    separator, mark = dialect
    rows = [separator.join(f"{v / 100:.2f}".replace(".", mark) for v in row) for row in hundredths]

    assert parse_coordinates("\n".join(rows)).ground == [(x / 100, y / 100) for x, y in hundredths]

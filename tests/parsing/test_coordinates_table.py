import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.model.errors import InputError
from analytics.parsing.coordinates.columns import Meaning, propose, read_coordinates
from analytics.parsing.coordinates.numbers import is_number
from analytics.parsing.coordinates.table import read_table

GROUND = [(0.5, -2.0), (1203.25, 4.0), (3.0, 12.5)]


def confirmed(text, roles=("x", "y")):
    """The user accepts what is proposed, or else gives `roles` to the last columns of numbers."""
    table = read_table(text)
    meaning = propose(table)
    if not any(meaning.roles):
        numeric = [i for i in range(len(table.headings)) if any(map(is_number, table.column(i)))]
        chosen = dict(zip(numeric[::-1], roles[::-1], strict=False))
        meaning = Meaning([chosen.get(i, "") for i in range(len(table.headings))])
    return read_coordinates(table, Meaning(meaning.roles, meaning.unit or "metres"))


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
    table = confirmed(text)

    assert (table.ground, table.image_px) == (GROUND, None)


@pytest.mark.parametrize(
    ("text", "ground", "unit"),
    [
        ("x_m,y_m,x_px,y_px\n1.5,2.5,10,20", (1.5, 2.5), "metres"),
        ("Image X,Image Y,Ground X (ft),Ground Y (ft)\n10,20,1.5,2.5", (1.5, 2.5), "feet"),
        ("x,y,screen x,screen y\n1.5,2.5,10,20", (1.5, 2.5), "metres"),
        ("u,v,x in feet,y in feet\n10,20,1.5,2.5", (1.5, 2.5), "feet"),
        ("lon,lat,px,py\n1.5,2.5,10,20", (2.5, 1.5), "latlon"),
        ("u,v,lat,lon\npx,px,deg,deg\n10,20,2.5,1.5", (2.5, 1.5), "latlon"),
        ("u,v,Lat,Lon\n-,-,-,-\n10,20,2.5,1.5", (2.5, 1.5), "latlon"),
    ],
)
def test_a_header_proposes_which_column_is_which_and_the_unit(text, ground, unit):
    points = confirmed(text)

    assert (points.image_px, points.ground, points.unit) == ([(10, 20)], [ground], unit)


@pytest.mark.parametrize("header", ["", "a,b,c,d\n", "X,Y,x,y\n", "x,y,easting,northing\n"])
def test_what_the_table_does_not_say_is_left_to_the_user(header):
    table = read_table(header + "10,20,13.4,52.5")

    assert propose(table) == Meaning(["", "", "", ""], None)
    with pytest.raises(InputError, match="say which column is x"):
        read_coordinates(table, propose(table))
    with pytest.raises(InputError, match="measured in"):
        read_coordinates(table, Meaning(["", "", "x", "y"]))
    points = read_coordinates(table, Meaning(["pixel y", "pixel x", "longitude", "latitude"]))
    assert (points.image_px, points.ground, points.unit) == ([(20, 10)], [(52.5, 13.4)], "latlon")


@pytest.mark.parametrize(
    ("text", "meaning", "message"),
    [
        ("52°N,1°W", Meaning(["longitude", "latitude"]), '"1°W" cannot be latitude'),
        ("52°,1°", Meaning(["x", "y"], "metres"), '"52°" cannot be x'),
        ("x (ft),y (ft)\n1,2", Meaning(["x", "y"], "metres"), "in feet, not metres"),
        ("1,2,3", Meaning(["x", "y", "y"], "metres"), "only once"),
        ("1,2", Meaning(["", "x", "y"], "metres"), "say which column"),
    ],
)
def test_a_choice_that_the_table_contradicts_is_refused(text, meaning, message):
    with pytest.raises(InputError, match=message):
        read_coordinates(read_table(text), meaning)


@pytest.mark.parametrize(
    "text",
    [
        "52°30'36.0\"N 1°15'00.0\"W",
        "52° 30' 36\" N 1° 15' 00\" W",
        "1°15’00”W 52°30’36”N",
        "N 52°30.6' W 1°15'",
        "N 52°30.6', W 1°15'",
        "52.5100° N 1.2500° W",
        "52.5100 N, 1.2500 W",
        "52.5100 N 1.2500 W",
        "52.5100,N,1.2500,W",
    ],
)
def test_degrees_are_read_with_their_compass_points(text):
    points = confirmed(text, ("latitude", "longitude"))

    assert (points.ground, points.unit) == ([pytest.approx((52.51, -1.25))], "latlon")


@pytest.mark.parametrize(
    "text", ["Lat (S),Lon (W)\n33.51,70.25", "lat,N/S,lon,E/W\n33.51,S,70.25,W"]
)
def test_south_and_west_under_a_header_are_negative(text):
    assert confirmed(text).ground == [(-33.51, -70.25)]


@pytest.mark.parametrize(
    ("text", "metres"),
    [
        ("x (cm),y (cm)\n0,0\n350,0", 3.5),
        ("x_mm,y_mm\n0,0\n3500,0", 3.5),
        ("x (in),y (in)\n0,0\n100,0", 2.54),
        ("x,y\n0,0\n10 yd,0", 9.144),
    ],
)
def test_other_lengths_become_metres(text, metres):
    table = confirmed(text)

    assert (table.ground[1], table.unit) == (pytest.approx((metres, 0)), "metres")


def test_three_decimals_are_not_thousands_when_that_would_span_kilometres():
    assert confirmed("1,250;3,500\n21,125;3,750").ground == [(1.25, 3.5), (21.125, 3.75)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no row has two numbers"),
        ("x,y\n1,2\n3,four\n5,6", 'line 3, y: "four" is not a number'),
        ("(2.5),1\n3,4\n5,6", "line 1, x"),
        ("1,2o\n3,4\n5,6", 'line 1, y: "2o"'),
        ("1,2\n3,\n5,6", "line 2, y: a number is missing"),
        ("Total,5,2", "0 points"),
        ("0,0\n3.5 0\n3.5,12\n0,12", "line 2 is not separated like the others"),
        ("0,0\n3 ft,0\n3 ft,12 m", "in metres and feet"),
        ("x,y\n0,5,3,5\n7,25,3,75", "the header has 2 columns"),
        ("52°30'N,1°15'W\n1°15'W,52°30'N", "line 2: .* cannot be latitude"),
        ("52°30'N,1°15'W\n52°70'N,1°15'W", "line 2, latitude"),
        ("1.5;2,5\n3;4", "decimal point but"),
        ("530,123\t180,456\n530,140\t180,470", "decimal or a whole number"),
        ("1,2\n3,4".encode("utf-16"), "not UTF-8"),
        pytest.param("1,2\n" * 201, "Give 1 to 200", id="many"),
        pytest.param("1" * 300_000, "over 200 kB", id="large"),
    ],
)
def test_an_unclear_table_is_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        confirmed(text)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(*[st.integers(-(10**9), 10**9)] * 2), min_size=1, max_size=6),
    st.sampled_from([(",", "."), (";", ","), ("\t", ","), ("\t", "."), (" ", ".")]),
)
def test_any_points_survive_any_dialect(hundredths, dialect):
    separator, mark = dialect
    rows = [separator.join(f"{v / 100:.2f}".replace(".", mark) for v in row) for row in hundredths]

    assert confirmed("\n".join(rows)).ground == [(x / 100, y / 100) for x, y in hundredths]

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
        ("x,y,easting,northing\n10,20,1.5,2.5", None),
    ],
)
def test_a_header_says_which_column_is_which_and_the_unit(text, unit):
    table = parse_coordinates(text)

    assert (table.image_px, table.ground, table.unit) == ([(10, 20)], [(1.5, 2.5)], unit)


def test_degrees_minutes_and_seconds_are_read_with_their_compass_points():
    table = parse_coordinates("52°30'36.0\"N 1°15'00.0\"W")

    assert table.unit == "latlon"
    assert table.ground[0] == pytest.approx((52.51, -1.25))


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

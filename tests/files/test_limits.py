import gzip

import pytest

from wellworn import InputError, Tour


@pytest.mark.parametrize(
    ("name", "head", "piece", "millions", "message"),
    [
        ("a.csv.gz", "name,x,y\n", ",", 120, "110,000,000 cells"),
        ("a.csv.gz", "name,x,y\n", ",", 2, "line 2 is over the limit"),
        ("a.txt.gz", "name,x,y" + "," * 999 + "\n", "a\n", 1, "110,000,000 cells"),
        ("a.geojson.gz", '{"features": [', '{"geometry":{"type":"Point"}},', 2, "1,000,000 points"),
        ("a.geojson.gz", '{"coordinates": [', "[5,52],", 5, "12,000,000 values"),
        ("a.gpx.gz", "<gpx>", "<wpt/>", 2, "1,000,000 points"),
    ],
    ids=["cells", "one line", "one wide row", "features", "one shape", "waypoints"],
)
def test_a_small_file_that_unpacks_to_too_much(tmp_path, name, head, piece, millions, message):
    million = gzip.compress(piece.encode() * 1_000_000, 1)
    (tmp_path / name).write_bytes(gzip.compress(head.encode()) + million * millions)
    with pytest.raises(InputError, match=message):
        Tour.read(tmp_path / name)

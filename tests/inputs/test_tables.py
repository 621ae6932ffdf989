import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest
from strataflow import sheets
from strataflow.errors import InputError
from strataflow.tables import Column, read_table, write_csv

COLUMNS = [
    Column("x", aliases=("easting", "east")),
    Column("z", aliases=("rl",)),
    Column("unit", "text", ("formation",)),
    Column("dip", required=False),
]
EXPECTED = {"x": [612000.25, 7010000.0], "z": [-3.5, 12.0], "unit": ["Åre Fm.", "007"]}
PLAIN = "x,z,unit\n612000.25,-3.5,Åre Fm.\n7.01E+06,12,007\n"


@pytest.fixture
def read(tmp_path):
    def read(text, mapping=None, encoding="utf-8"):
        (tmp_path / "t.csv").write_bytes(text.encode(encoding))
        return read_table(tmp_path / "t.csv", COLUMNS, mapping)

    return read


def refusal(read, *arguments):
    with pytest.raises(InputError) as error:
        read(*arguments)
    return str(error.value)


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", " , "),
        PLAIN.replace("\n", ",\n"),
        PLAIN.replace("unit\n", "unit\n(m),m,\n"),
        "sep=;\nx;z;unit\n612000,25;-3,5;Åre Fm.\n7010000;12;007",
        "x;z;unit\n612.000,25;−3,5;Åre Fm.\n7.010.000;12;007",
        'x,z,unit\n"612,000.25",-3.5,Åre Fm.\n7 010 000,12,007',
        'x  z unit\n612000.25  -3.5 "Åre Fm."\n  7010000 12 007',
        "Note,FORMATION,Easting (m), RL_m\na,Åre Fm.,612000.25,-3.5\n,,,\n# checked\nb,007,7010000,12",
    ],
)
def test_forms_of_one_table_read_alike(read, text):
    assert read(text).to_dict("list") == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_that_spreadsheets_save(read, encoding):
    assert read(PLAIN, encoding=encoding).to_dict("list") == EXPECTED


def test_rows_keep_their_numbers_under_a_title(read):
    table = read("Picks by unit, x and z in metres\n\nx,z,unit\n1,2,NA\n\n3,4,nan\n")
    assert table.unit.to_dict() == {4: "NA", 6: "nan"}


def test_parquet_and_excel(tmp_path):
    pd.DataFrame(EXPECTED | {"geometry": [b"\xff", None], "tags": [[1], []]}).to_parquet(tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet", COLUMNS).to_dict("list") == EXPECTED
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    for name, unit in (("Old", 7), ("New", "007")):
        page = book.create_sheet(name)
        for row in ([], ["Picks"], ["X", "Z", "Unit"], [1.234, 2, unit]):
            page.append(row)
        book.save(tmp_path / f"{name}.XLSX")
    assert read_table(tmp_path / "Old.XLSX", COLUMNS).to_dict("index") == {4: {"x": 1.234, "z": 2, "unit": "7"}}
    assert "sheets Old, New all fit" in refusal(read_table, tmp_path / "New.XLSX", COLUMNS)
    assert list(read_table(tmp_path / "New.XLSX", COLUMNS, {"sheet": "New"}).unit) == ["007"]


def test_a_missing_column_lists_those_found_and_a_mapping_mends_it(read):
    text = "X;0;Unit\n1.5054;3.3;a\n"
    assert "no column z. Found: X, 0, Unit" in refusal(read, text)
    assert list(read(text, {"z": "0"}).z) == [3.3]
    assert "Did you mean 'unit'" in refusal(read, text, {"z": "0", "unti": "Unit"})


def test_every_problem_is_named_at_once(read):
    message = refusal(read, "x,z,unit\n1,deep,a\n,2,a\n1,-99999.0,\n1,5,2,a\ninf,2,a\n")
    for part in ("row 2: z 'deep' is not", "row 3: x is empty", "row 4: z is -99999.0, which means no data"):
        assert part in message
    for part in ("row 4: unit is empty", "row 5: more cells", "row 6: x 'inf' is not"):
        assert part in message


def test_no_data_values_never_become_numbers_but_elevations_stay(read):
    rows = [f"1,{z},a,{dip}" for z, dip in zip([-990, -999, -1020, -5], ["-999", "N/A", "-999.25", "30"], strict=True)]
    table = read("\n".join(["x,z,unit,dip", *rows]))
    np.testing.assert_array_equal(table.dip, [np.nan, np.nan, np.nan, 30])
    assert table.z[3] == -999


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x;z;unit\n1.234;2;a", "row 2: x '1.234' could be decimals or thousands"),
        ('x,z,unit\n"1,234",2,a', "row 2: x '1,234' could be decimals or thousands"),
        ("easting,east,z,unit\n1,2,3,a", "x could be 'easting' or 'east'"),
        ('x,z,unit\n1,2,"a\n3,4,b\n', "row 2: a quotation mark"),
        ("x,z,unit\n", "no rows"),
        ("", "empty"),
    ],
)
def test_doubtful_tables_stop(read, text, cause):
    assert cause in refusal(read, text)


def test_row_limit(read, monkeypatch):
    monkeypatch.setattr(sheets, "MOST_ROWS", 2)
    assert len(read(PLAIN)) == 2
    assert "3 rows is past the limit of 2" in refusal(read, PLAIN + "1,2,a\n")
    monkeypatch.setattr(sheets, "MOST_CELLS", 5)
    assert "past the limit of 5 cells" in refusal(read, PLAIN)


def test_written_text_is_no_formula_and_reads_back(tmp_path):
    labels = ["=A1", "@SUM(1)", "-x", "'=A1", "BI 1-2", "007", "NA", "-5", "Åre Fm.", "a,\n<b>"]
    paths = ["-01.jpg", "=cmd|x.jpg", *(f"tiles/{number}.jpg" for number in range(8))]
    write_csv(pd.DataFrame({"path": paths, "label": labels, "=p": -0.5}), tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["path", "label", "'=p"]
    assert [row[1] for row in rows] == ["'=A1", "'@SUM(1)", "'-x", "''=A1", *labels[4:]]
    assert list(pd.read_csv(tmp_path / "t.csv").path) == [paths[0], "'=cmd|x.jpg", *paths[2:]]
    table = read_table(tmp_path / "t.csv", [Column("path", "text"), Column("label", "text"), Column("=p")])
    assert table.to_dict("list") == {"path": paths, "label": labels, "=p": [-0.5] * 10}


def test_a_last_row_of_totals_is_left_out_and_named_but_a_well_called_total_is_kept(read, caplog):
    assert list(read("unit,x,z\nA,1,2\nB,3,4\nTotal,4,6\n").unit) == ["A", "B"]
    assert "t.csv, row 4: a total" in caplog.text
    assert len(read("unit,x,z\nA,1,2\nTotal,3,4\nTotal,5,6\n")) == 3

"""The toolbox's own tables are in the format that their name asks for."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import fih_toolbox as fih
from fih_toolbox import files
from fih_toolbox.files.io import arrow
from fih_toolbox.files.listings.tables import NamedSets, Table, save_table
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.model.errors import OutputError

READERS = {
    "csv": pd.read_csv,
    "csv.gz": pd.read_csv,
    "tsv": lambda path: pd.read_csv(path, sep="\t"),
    "xlsx": lambda path: pd.read_excel(path, engine="openpyxl"),
    "parquet": pd.read_parquet,
}


@pytest.mark.parametrize("suffix", READERS)
def test_a_comparison_is_saved_as_its_name_says(tmp_path, suffix):
    found = fih.compare([["é", "b"]] * 4 + [["c"]], [{"é", "b"}], min_support=3, algorithms=["wba", "mm1"])
    found.save(tmp_path / f"runs.{suffix}")
    table = READERS[suffix](tmp_path / f"runs.{suffix}")
    assert table["algorithm"].tolist() == ["wba", "mm1"]
    assert table["items_deleted"].tolist() == [2, 2]
    assert table["secrets"].tolist() == ['[["b", "é"]]'] * 2


@pytest.mark.parametrize("name", ["t.xls", "t.json", "t.pdf", "t.arff"])
def test_a_format_that_cannot_be_written_is_refused(tmp_path, name):
    with pytest.raises(OutputError, match=r"\.csv, \.tsv, \.xlsx or \.parquet"):
        files.write_table(tmp_path / name, ["a"], [[1]])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([0, 1], '\ufeffWhere,Items\na,"tea"\né,"tea"\n'),
        ([2], '\ufeffWhere,Items\nb,"tea, thé"\n'),
        ([0], 'Where,Items\na,"tea"\n'),
        ([], "Where,Items\n"),
    ],
)
def test_a_table_is_marked_only_for_an_accent_that_it_shows(tmp_path, records, expected):
    items = NamedSets(Sets.of([[0], [0], [0, 1]]), arrow.strings(["tea", "thé"]))
    table = Table(["Where", "Items"], [lambda some: ["aéb"[k] for k in some], items], np.array(records, int))
    save_table(tmp_path / "rows.csv", table)
    assert (tmp_path / "rows.csv").read_bytes().decode() == expected.replace("\n", "\r\n")


def test_a_workbook_holds_each_value_exactly(tmp_path):
    values = [0.1 + 0.2, 12345678901234567, "<r>a & b</r>", float("inf"), True, "x" * 32_767]
    files.write_table(tmp_path / "t.xlsx", ["value"], [[value] for value in values])
    cells = [row[0] for row in openpyxl.load_workbook(tmp_path / "t.xlsx").active.values]
    assert cells[1:] == [0.1 + 0.2, "12345678901234567", "<r>a & b</r>", "inf", True, "x" * 32_767]
    with pytest.raises(OutputError, match="32,768 characters"):
        files.write_table(tmp_path / "long.xlsx", ["value"], [["x" * 32_768]])

"""The guarantee holds under the columns that leave."""

import json
from functools import partial

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tills import SECRETS, highest_share, till

import fih_toolbox as fih
from fih_toolbox.cli import main

QUICK = {"options": {"effort": 0.01}}


@pytest.fixture
def sales(tmp_path):
    till(1).to_csv(tmp_path / "sales.csv", index=False)
    return tmp_path / "sales.csv"


@pytest.mark.parametrize(
    ("algorithm", "edit"), [("least-loss", "delete"), ("mm1", "delete"), ("wba", "rows")]
)
def test_the_secrets_are_hidden_by_member_too(sales, algorithm, edit):
    result = fih.hide(sales, SECRETS, "3%", algorithm, columns="all", hide_below="2%", edit=edit)
    sent = pd.read_csv(result.save(sales.with_name("out.csv")).path)
    assert highest_share(till(1), "member") > 0.15
    assert highest_share(sent, "member") < 0.02 and highest_share(sent, "receipt") < 0.02
    recounts = result.exposure.to_json()["recounts"]
    assert {one["column"] for one in recounts} == {"member"}
    assert max(one["support"] / one["transactions"] for one in recounts) == highest_share(sent, "member")


def test_the_decoys_are_hidden_by_member_as_the_secrets_are(sales):
    result = fih.hide(sales, SECRETS[:1], "2%", columns="member", **QUICK)
    decoys = [decoy.items for decoy in result.decoys]
    assert len(decoys) >= 4 and highest_share(till(1), "member", decoys) > 0.1
    assert highest_share(pd.read_csv(result.save(sales.with_name("out.csv")).path), "member", decoys) < 0.02


def test_a_date_or_a_store_changes_nothing_and_raises_no_alarm():
    lines = till(1).assign(store=lambda lines: lines.receipt % 70, area=lambda lines: lines.receipt % 7)
    plain = fih.hide(lines, SECRETS, "2%", "mm1", key="receipt")
    result = fih.hide(lines, SECRETS, "2%", "mm1", key="receipt", columns="date,store,area")
    assert result.sanitized()[["receipt", "item"]].equals(plain.sanitized())
    assert result.findings() == plain.findings()


def test_a_grouping_is_told_by_its_values_or_named_outright():
    lines = till(1).rename(columns={"member": "who"})
    assert (
        highest_share(fih.hide(lines, SECRETS, "2%", "mm1", key="receipt", columns="who").sanitized(), "who")
        < 0.02
    )
    by_day = fih.hide(lines, SECRETS, 20, "mm1", key="receipt", columns="date", also_key="date").sanitized()
    assert highest_share(by_day, "date") * 28 < 20 < highest_share(lines, "date") * 28


def test_the_price_is_known_before_the_run(sales):
    job = fih.prepare(sales, SECRETS, "2%", columns="member")
    price, deleted = job.price().columns, job.run("mm1").metrics.items_deleted
    assert price.columns == ("member",) and 0.8 * deleted < price.deletions < 1.2 * deleted
    assert fih.prepare(sales, SECRETS, "2%", columns="date").price().columns is None


def test_a_secret_that_is_rare_by_visit_is_still_hidden_by_member(sales):
    sent = pd.read_csv(fih.hide(sales, SECRETS, "8%", columns="member").save(sales.with_name("out.csv")).path)
    assert highest_share(till(1), "receipt") < 0.08 and highest_share(sent, "member") < 0.08


def test_columns_that_are_first_given_to_save_hide_more(sales):
    result = fih.hide(sales, SECRETS, "2%", "mm1")
    export = result.save(sales.with_name("out.csv"), columns=["member"])
    assert highest_share(pd.read_csv(export.path), "member") < 0.02 and "hide more" in export.notes[-1]
    assert result.to_json("member")["items_deleted"] == len(till(1)) - len(pd.read_csv(export.path))


def test_a_description_that_two_codes_share_is_hidden_too(tmp_path):
    rows = [(k, code, name) for k in range(12) for code, name in [("A", "Mug"), ("BC"[k % 2], "Bowl")]]
    pd.DataFrame(rows, columns=["order", "sku", "description"]).to_csv(tmp_path / "in.csv", index=False)
    result = fih.hide(tmp_path / "in.csv", [{"A", "B"}], 4, item="sku", columns="all")
    names = pd.read_csv(result.save(tmp_path / "out.csv").path).groupby("order").description.agg(set)
    assert sum(one == {"Mug", "Bowl"} for one in names) == 3


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.integers(0, 14), st.integers(0, 5), st.sampled_from("abcd")), min_size=25, max_size=60
    ),
    st.sampled_from(["20%", "50%", 1, 3]),
    st.lists(st.sampled_from(["ab", "bc", "acd", "d"]), min_size=1, max_size=3),
)
def test_two_groupings_against_brute_force(lines, support, secrets):
    """One column belongs to the order, and the other cuts across the orders."""
    lines = pd.DataFrame([*lines, *((20, 0, item) for item in "abcde")], columns=["order", "seat", "item"])
    lines["member"] = lines.order // 3
    reading = {"layout": "long", "key": "order", "item": "item"}
    secrets = list(map(set, secrets))
    result = fih.hide(
        lines, secrets, support, "mm1", columns="all", also_key="seat", allow_infrequent=True, **reading
    )
    for key in ("order", "member", "seat"):
        baskets = result.sanitized().groupby(key).item.agg(set)
        limit = support if isinstance(support, int) else int(support[:-1]) * len(baskets) / 100
        assert all(sum(secret <= basket for basket in baskets) < limit for secret in secrets)


def test_the_written_file_is_counted_by_member_whatever_was_planned(sales, monkeypatch):
    monkeypatch.setattr(
        "fih_toolbox.api.deliveries.shipment.Shipment.posed", lambda self, *_: (self.bare, None)
    )
    with pytest.raises(fih.HidingError, match="grouped by member"):
        fih.hide(sales, SECRETS, "2%", "mm1", columns="member").save(sales.with_name("out.csv"))
    assert not sales.with_name("out.csv").exists()


def test_verify_counts_by_member(sales, capsys):
    hidden = fih.hide(till(1), SECRETS, "2%", "mm1", key="receipt").sanitized()
    leaky = hidden.merge(till(1)[["receipt", "member", "date"]].drop_duplicates())
    sales.with_name("secrets.txt").write_text("beer, nappies\n")

    def status(columns, *more):
        leaky[["receipt", "item", columns]].to_csv(sales.with_name("out.csv"), index=False)
        paths = [
            str(sales),
            str(sales.with_name("out.csv")),
            "--sensitive",
            str(sales.with_name("secrets.txt")),
        ]
        return main(["verify", *paths, "--min-support", "2%", "--json", *more])

    assert status("member") == 1
    assert "grouped by member" in json.loads(capsys.readouterr().out)["findings"][0]
    assert status("date") == 0 and status("date", "--also-key", "date") == 1


@pytest.mark.parametrize(
    ("source", "target"), [("csv", "csv"), ("parquet", "parquet"), ("csv", "xlsx"), ("", "")]
)
def test_pseudonyms_stand_for_the_members_one_to_one(tmp_path, source, target):
    lines = till(1, visits=150, members=60).astype({"member": "int16"})
    if source:
        getattr(lines, f"to_{source}")(tmp_path / f"in.{source}", index=False)
    result = fih.hide(
        tmp_path / f"in.{source}" if source else lines, SECRETS, "4%", "mm1", pseudonyms="member"
    )
    read = {"csv": pd.read_csv, "parquet": pd.read_parquet, "xlsx": partial(pd.read_excel, engine="openpyxl")}
    sent = read[target](result.save(tmp_path / f"out.{target}").path) if source else result.sanitized()
    pairs = sent.merge(lines, on=["receipt", "item"])[["member_x", "member_y"]].drop_duplicates()
    assert pairs.member_x.is_unique and pairs.member_y.is_unique
    assert (pairs.member_x.astype(str).str.len() == 15).all() and highest_share(sent, "member") < 0.04


def test_a_line_that_moves_to_a_guest_keeps_no_member(tmp_path):
    lines = till(1, visits=400, members=200).astype({"member": "Int64"})
    lines.loc[lines.receipt % 2 == 0, "member"] = None
    lines.to_csv(tmp_path / "in.csv", index=False)
    result = fih.hide(tmp_path / "in.csv", SECRETS, "3%", "mm1", pseudonyms="member", edit="move")
    sent = pd.read_csv(result.save(tmp_path / "out.csv").path)
    assert result.metrics.items_moved and sent.member.min() >= 10**14
    assert (sent.member.isna() == (sent.receipt % 2 == 0)).all()


def test_a_real_value_in_a_column_of_pseudonyms_stops_the_export(sales, monkeypatch):
    monkeypatch.setattr("fih_toolbox.files.export.planning.ExportPlan._pseudonyms", lambda *_: [])
    with pytest.raises(fih.OutputError, match="member had a real value"):
        fih.hide(sales, SECRETS, "2%", "mm1", pseudonyms="member").save(sales.with_name("out.csv"))


@pytest.mark.parametrize("layout", ["baskets", "onehot"])
def test_a_frame_of_whole_baskets_gets_pseudonyms(layout):
    lines = till(1, visits=300, members=100)
    baskets = lines.groupby(["receipt", "member"]).item.agg(list)
    frame = (
        pd.DataFrame([dict(enumerate(one)) for one in baskets]).add_prefix("item ")
        if layout == "baskets"
        else pd.crosstab(lines.receipt, lines.item).reset_index(drop=True)
    )
    frame.insert(0, "member", baskets.index.get_level_values("member"))
    sent = fih.hide(frame, SECRETS, "4%", "mm1", layout=layout, key="member", pseudonyms="member").sanitized()
    assert (sent.member.str.len() == 15).all() and sent.member.nunique() == frame.member.nunique()


def test_a_baskets_file_can_be_grouped_and_disguised(tmp_path):
    lines = till(1, visits=300, members=100)
    baskets = lines.groupby(["receipt", "member"]).item.agg(";".join).reset_index(name="items")
    baskets.to_csv(tmp_path / "in.csv", index=False)
    result = fih.hide(tmp_path / "in.csv", SECRETS, "4%", "mm1", pseudonyms="member")
    sent = pd.read_csv(result.save(tmp_path / "out.csv").path)
    sent = sent.assign(item=sent["items"].str.split(";")).explode("item").dropna()
    assert highest_share(sent, "member") < 0.04 and sent.member.min() >= 10**14


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"also_key": "membre"}, "membre"),
        ({"pseudonyms": "item"}, "holds items"),
        ({"fresh_pseudonyms": True}, "No column gets pseudonyms"),
    ],
)
def test_slips_are_refused_before_the_run(sales, keywords, cause):
    with pytest.raises(fih.InputError, match=cause):
        fih.prepare(sales, SECRETS, "2%", **keywords)


def test_work_that_exports_no_rows_takes_no_columns(sales):
    for function in (fih.compare, fih.patterns):
        with pytest.raises(fih.InputError, match="No rows are exported"):
            function(sales, SECRETS, "2%", columns="member")

"""A project is a recipe, and its deliveries add up to no more than one of them."""

import json
import os
import shutil
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from tills import SECRETS, highest_share, pair_shares, till, write_months

import fih_toolbox as fih
from fih_toolbox.cli import main
from fih_toolbox.projects.storage import read_project, write_project

SMALL = {"visits": 400, "members": 200}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("out").mkdir()


def begin(count=2, support="2%", secrets=SECRETS, size=SMALL, algorithm="mm1", **keywords):
    """Some months' files, and a project that has delivered the first."""
    months = write_months(Path(), count, **size)
    fih.hide(months[0], secrets, support, algorithm, **keywords).save("out/01-shared.csv", project="p.fih")
    return months


def received():
    return [pd.read_csv(path) for path in sorted(Path("out").iterdir())]


def deliveries():
    return read_project("p.fih").ledger.deliveries


def test_twelve_months_joined_hide_every_secret_by_visit_and_by_member():
    months = begin(12, size={}, algorithm="least-loss", pseudonyms="member", options={"effort": 0.01})
    assert main(["run", "p.fih", *map(str, months[1:]), "-o", "out"]) == 0
    files = received()
    assert len(files) == len(deliveries()) == 12
    assert pd.concat(files).member.nunique() == 500
    for lines in (*files, pd.concat(files[:5]), pd.concat(files)):
        assert highest_share(lines, "receipt") < 0.02 and highest_share(lines, "member") < 0.02
    assert highest_share(pd.concat(map(pd.read_csv, months)), "member") > 0.8


def test_joined_months_keep_their_crowds_and_do_not_lead_with_the_secrets():
    months = begin(12, size={}, algorithm="wba")
    fih.run("p.fih", months[1:], "out")
    assert len({one.crowds for one in deliveries()}) == 1
    monthly, joined = (
        [pair_shares(one, "receipt") for one in received()],
        pair_shares(pd.concat(received()), "receipt"),
    )
    never = [pair for pair in combinations(sorted(joined), 2) if all(one.loc[pair] < 0.02 for one in monthly)]
    ranks = sorted(sorted(never, key=lambda pair: -joined.loc[pair]).index(secret) + 1 for secret in SECRETS)
    assert ranks[1] > 3  # At most one of the first three is a secret.
    for crowd in deliveries()[0].crowds:
        assert len(crowd.companions) >= 4
        for level in (crowd.secret, *crowd.companions):
            assert max(one.loc[level.items] for one in monthly) <= level.share + 0.001


@pytest.mark.parametrize("algorithm", ["wba", "mm1"])
def test_rules_links_and_families_hold_by_member_in_a_cumulative_file(algorithm):
    secrets = ["beer -> nappies", "jam ~ tea", "[bakery], milk"]
    families = {"bakery": ["rolls", "product 33"]}
    months = begin(
        3,
        "3%",
        secrets,
        algorithm=algorithm,
        columns="member",
        families=families,
        min_confidence="20%",
        max_lift="1.1",
    )
    fih.run("p.fih", months[1], "out")
    pd.concat(map(pd.read_csv, months)).to_csv("year.csv", index=False)
    year = pd.read_csv(fih.run("p.fih", "year.csv", "year-out.csv").export.path)
    assert year[year.receipt < 300_000].equals(pd.concat(received(), ignore_index=True))
    for lines in (*received(), pd.concat(received()), year):
        for key in ("receipt", "member"):
            shares = pair_shares(lines.replace("product 33", "rolls"), key)
            assert shares.loc["beer", "nappies"] < 0.2 * shares.loc["beer", "beer"]
            assert shares.loc["jam", "tea"] <= 1.1 * shares.loc["jam", "jam"] * shares.loc["tea", "tea"]
            assert shares.loc["rolls", "milk"] < 0.03


def test_a_rule_keeps_its_level_and_is_not_the_one_near_miss_that_never_passes_the_limit():
    secrets, limit = ["beer -> nappies", "jam ~ tea"], 0.2
    months = begin(8, "1%", secrets, size={}, min_confidence=limit, max_lift="1.1")
    fih.run("p.fih", months[1:], "out")
    assert len({one.crowds for one in deliveries()}) == 1
    assert sorted(len(crowd.companions) for crowd in deliveries()[0].crowds) == [0, 4]

    def confidences(lines):
        shares = pair_shares(lines, "receipt")
        return shares.div(np.diag(shares), axis=0).stack()

    monthly = pd.concat(map(confidences, received()), axis=1)
    never = confidences(pd.concat(received()))[monthly.max(axis=1) < limit]
    assert (never > 0.97 * never["beer", "nappies"]).sum() >= 4


def test_a_family_keeps_its_decoys_by_visit_and_by_member():
    months = begin(
        2, "3%", ["[bakery], milk"], columns="member", families={"bakery": ["rolls", "product 33"]}
    )
    fih.run("p.fih", months[1], "out")
    (crowd,), joined = (
        deliveries()[1].crowds,
        pd.concat(received()).replace(["rolls", "product 33"], "[bakery]"),
    )
    assert crowd == deliveries()[0].crowds[0] and crowd.secret.items == ("[bakery]", "milk")
    pairs = [level.items for level in (crowd.secret, *crowd.companions)]
    assert len(pairs) >= 5 and max(highest_share(joined, key, pairs) for key in ("receipt", "member")) < 0.03


def test_with_a_count_the_deliveries_together_stay_under_it():
    fih.run("p.fih", begin(3, support=10)[1:], "out")
    joined = pd.concat(received())
    assert round(highest_share(joined, "receipt") * joined.receipt.nunique()) < 10


def test_fresh_pseudonyms_do_not_join_and_so_cost_less():
    lost = {}
    for is_fresh in (False, True):
        months = write_months(Path(), 2, **SMALL)
        first = fih.hide(months[0], SECRETS, "2%", "mm1", pseudonyms="member", fresh_pseudonyms=is_fresh)
        first.save("a.csv", project=f"{is_fresh}.fih", force=True)
        lost[is_fresh] = fih.run(
            f"{is_fresh}.fih", months[1], "b.csv", force=True
        ).result.metrics.items_deleted
        assert set(pd.read_csv("a.csv").member).isdisjoint(pd.read_csv("b.csv").member) == is_fresh
    assert lost[True] < lost[False]


def test_two_projects_give_other_pseudonyms():
    result = fih.hide(write_months(Path(), 1, **SMALL)[0], SECRETS, "2%", "mm1", pseudonyms="member")
    first, second = (pd.read_csv(result.save(f"{name}.csv", project=f"{name}.fih").path) for name in "ab")
    assert set(first.member).isdisjoint(second.member)


@pytest.mark.parametrize(
    "keywords", [{}, {"pseudonyms": "member"}, {"key": "member,date"}, {"edit": "rows"}], ids=str
)
def test_a_cumulative_file_repeats_what_was_sent(keywords):
    months = begin(3, **keywords)
    fih.run("p.fih", months[1], "out")
    pd.concat(map(pd.read_csv, months)).sample(frac=1, random_state=0).to_csv("year.csv", index=False)
    year, before = (
        pd.read_csv(fih.run("p.fih", "year.csv", "year-out.csv").export.path),
        pd.concat(received()),
    )
    key = before.columns[0]
    again = year[year[key] <= before[key].max()]
    assert sorted(again.itertuples(index=False)) == sorted(before.itertuples(index=False))
    assert len(year) > len(again) and highest_share(year, key) < 0.02
    assert deliveries()[-1].repeated == deliveries()[0].transactions + deliveries()[1].transactions


def test_baskets_without_keys_are_known_again_in_a_rolling_window():
    rows = [
        ",".join(items) + "\n" for m in (1, 2) for items in till(m, **SMALL).groupby("receipt").item.agg(list)
    ]
    for name, part in {"a": rows[:400], "b": rows[200:700], "c": rows[700:]}.items():
        Path(f"{name}.csv").write_text("".join(part))
    fih.hide("a.csv", SECRETS, "2%", "mm1").save("out/a.csv", project="p.fih")
    second, _ = fih.run("p.fih", ["b.csv", "c.csv"], "out")
    assert (
        second.export.path.read_text().splitlines()[:200] == Path("out/a.csv").read_text().splitlines()[200:]
    )
    assert [one.repeated for one in deliveries()] == [0, 200, 0]


def test_keys_that_start_again_each_month_are_other_transactions():
    begin(1)
    till(2, **SMALL).assign(receipt=lambda lines: lines.receipt - 100_000).to_csv("02.csv", index=False)
    assert highest_share(pd.read_csv(fih.run("p.fih", "02.csv", "out").export.path), "receipt") < 0.02
    assert deliveries()[1].repeated < 4


def test_later_numbers_go_on_and_verify_pairs_them():
    months = begin(2, key="member,date")
    pd.read_csv(months[1]).sample(frac=1, random_state=0).to_csv(months[1], index=False)
    done = fih.run("p.fih", months[1], "out")
    first, second = received()
    assert second.transaction.min() == first.transaction.max() + 1
    verdict = fih.verify(months[1], done.export.path, SECRETS, "2%", key="member,date")
    assert (verdict.metrics.items_deleted, verdict.items_added) == (done.result.metrics.items_deleted, 0)


def test_a_different_export_of_the_same_rows_needs_a_yes():
    month = begin(1)[0]
    assert fih.run("p.fih", output="again.csv").export.sha256 == deliveries()[0].output_sha256
    other = fih.hide(month, SECRETS, "2%", "wba")
    with pytest.raises(fih.InputError, match=r"would show the edits.*--resend"):
        other.save("other.csv", project="p.fih", force=True)
    assert not Path("other.csv").exists() and len(deliveries()) == 2
    export = other.save("other.csv", project="p.fih", force=True, resend=True)
    assert [one.is_replaced for one in deliveries()] == [True, True, False]
    assert fih.run("p.fih", output="third.csv").export.sha256 == export.sha256


def test_a_new_secret_in_rows_that_were_sent_is_refused_and_in_new_rows_is_told():
    months = begin(2, secrets=SECRETS[:1])
    project = read_project("p.fih")
    write_project(type(project)(project.plan.changed(secrets=tuple(SECRETS)), ("mm1",), {}), "p.fih")
    with pytest.raises(fih.HidingError, match=r"were sent before.*--resend"):
        fih.run("p.fih", months[0], "again.csv")
    done = fih.run("p.fih", months[1], "out")
    assert highest_share(pd.read_csv(done.export.path), "receipt") < 0.02
    told = {one.items for one in done.result.exposure.layout_findings if one.severity}
    assert told == set(SECRETS[1:]) and not Path("again.csv").exists()


def test_a_secret_that_earlier_deliveries_show_is_not_safe_to_send():
    months = begin(2, support="3%", secrets=SECRETS[:1], size={})
    project = read_project("p.fih")
    write_project(type(project)(project.plan.changed(support="1%"), ("mm1",), {}), "p.fih")
    result = fih.run("p.fih", months[1], "out").result
    assert pair_shares(pd.concat(received()), "receipt").loc[SECRETS[0]] >= 0.01
    found = result.conclusion()
    assert found.sentence() == "Not safe to send. A recipient can still find the secret."
    assert found.secrets[0].verdict == "Not hidden" and result.verdict == "stands out"


def test_an_absent_item_is_reported_and_its_secret_still_holds_by_member():
    begin(
        1, columns="member", exclude=["product 33"], protect=["product 32"], keep=[["product 0", "product 1"]]
    )
    lines = till(2, **SMALL)
    lines[~lines.item.isin(["beer", "product 33", "product 32", "product 0"])].to_csv("02.csv", index=False)
    done = fih.run("p.fih", "02.csv", "out")
    assert [one.items for one in done.findings] == [("product 0", "product 1"), ("beer", "nappies")]
    assert "has no 'beer'" in done.findings[1].text
    assert highest_share(pd.concat(received()), "member") < 0.02


def test_a_near_miss_is_asked_about_and_the_answer_is_kept(capsys):
    begin(1, columns="member")
    for month in (2, 3):
        till(month, **SMALL).replace("nappies", "nappies 24pk").to_csv(f"{month:02}.csv", index=False)
    assert main(["run", "p.fih", "02.csv", "-o", "out"]) == 2 and len(received()) == 1
    assert "use --renamed nappies 'nappies 24pk'." in capsys.readouterr().err
    assert main(["run", "p.fih", "02.csv", "-o", "out", "--renamed", "nappies", "nappies 42pk"]) == 2
    assert main(["run", "p.fih", "02.csv", "-o", "out", "--renamed", "nappies", "nappies 24pk"]) == 0
    assert main(["run", "p.fih", "03.csv", "-o", "out", "--json"]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["hiding_failures"] == 0
    assert highest_share(pd.concat(received()).replace("nappies 24pk", "nappies"), "member") < 0.02


def test_a_near_miss_of_a_family_member_is_asked_about():
    begin(1, "3%", ["[bakery], milk"], families={"bakery": ["rolls", "product 33"]})
    till(2, **SMALL).replace("rolls", "rolls 6pk").to_csv("02.csv", index=False)
    with pytest.raises(fih.AmbiguityError, match="rolls 6pk"):
        fih.run("p.fih", "02.csv", "out")
    sent = pd.read_csv(fih.run("p.fih", "02.csv", "out", renamed={"rolls": "rolls 6pk"}).export.path)
    assert highest_share(sent, "receipt", [("rolls 6pk", "milk")]) < 0.03


def test_a_near_miss_can_be_another_product():
    begin(1)
    till(2, **SMALL).replace("tea", "teas").to_csv("02.csv", index=False)
    with pytest.raises(fih.AmbiguityError) as asked:
        fih.run("p.fih", "02.csv", "out")
    assert asked.value.choices == ("teas",)
    assert fih.run("p.fih", "02.csv", "out", not_renamed="tea").findings[0].items == ("jam", "tea")


@pytest.mark.parametrize("new", ["nappies 24pk", "napies", "Nappies."])
def test_a_rename_in_mid_month_is_asked_about(new, capsys):
    begin(1)
    lines = till(2, **SMALL)
    lines.loc[(lines.item == "nappies") & (lines.date > "2025-02-10"), "item"] = new
    lines.to_csv("02.csv", index=False)
    assert main(["run", "p.fih", "02.csv", "-o", "out"]) == 2
    said = capsys.readouterr().err
    assert repr(new) in said and "--not-renamed nappies" in said and len(received()) == 1


def test_a_new_name_that_came_in_quietly_is_asked_about_once_the_old_one_goes():
    months = begin(3)
    lines = pd.read_csv(months[1])
    lines.loc[lines.index[lines.item == "nappies"][-1], "item"] = "nappies 24pk"
    lines.to_csv(months[1], index=False)
    fih.run("p.fih", months[1], "out")
    pd.read_csv(months[2]).replace("nappies", "nappies 24pk").to_csv(months[2], index=False)
    with pytest.raises(fih.AmbiguityError, match="nappies 24pk"):
        fih.run("p.fih", months[2], "out")


def test_a_new_product_is_asked_about_once_and_only_if_its_name_is_near():
    months = begin(3)
    new = {"product 30": "tea towel", "product 31": "rolls of film", "product 32": "steak"}
    for path in months[1:]:
        pd.read_csv(path).replace(new).to_csv(path, index=False)
    with pytest.raises(fih.AmbiguityError) as asked:
        fih.run("p.fih", months[1], "out", not_renamed="rolls")
    assert asked.value.choices == ("tea towel",)
    fih.run("p.fih", months[1], "out", not_renamed=["tea", "rolls"])
    fih.run("p.fih", months[2], "out")
    assert len(received()) == 3


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda lines: lines.drop(columns="member"), "member"),
        (lambda lines: lines.rename(columns={"item": "article"}), "cannot be read as the project's data"),
        (lambda lines: lines.assign(item=lines.item.factorize()[0]), "does not look like"),
    ],
)
def test_data_that_the_recipe_does_not_fit_is_refused(change, cause):
    begin(1, columns="member")
    change(till(2, **SMALL)).to_csv("02.csv", index=False)
    with pytest.raises(fih.InputError, match=cause):
        fih.run("p.fih", "02.csv", "out")
    assert len(received()) == len(deliveries()) == 1


def test_a_new_column_does_not_leave_unseen():
    begin(1, columns="all")
    till(2, **SMALL).assign(email="a@b.c").to_csv("02.csv", index=False)
    with pytest.raises(fih.InputError, match="did not have: 'email'"):
        fih.run("p.fih", "02.csv", "out")


def test_a_long_file_is_not_passed_as_baskets():
    Path("a.csv").write_text(
        "".join(",".join(one) + "\n" for one in till(1).groupby("receipt").item.agg(list))
    )
    fih.hide("a.csv", SECRETS, "2%", "mm1").save("out/a.csv", project="p.fih")
    till(2)[["receipt", "item"]].to_csv("b.csv", index=False)
    with pytest.raises(fih.InputError, match="has the layout long"):
        fih.run("p.fih", "b.csv", "out")


@pytest.mark.parametrize("renames", range(3))
def test_a_crash_at_any_point_leaves_no_export_without_its_record(renames, monkeypatch):
    month, rename, done = begin(2)[1], Path.replace, []

    def crashing(source, target):
        if len(done) == renames:
            raise KeyboardInterrupt
        done.append(target)
        return rename(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", crashing)
        fih.run("p.fih", month, "b.csv")
    assert Path("b.csv").exists() == (renames == 2)
    assert [one.is_written for one in deliveries()] == ([True, False] if renames else [True])
    again = fih.run("p.fih", month, "b.csv", force=True).export
    assert again.sha256 == deliveries()[1].output_sha256


def test_saving_a_project_keeps_what_a_script_has_delivered_meanwhile():
    month = begin(2)[1]
    opened = read_project("p.fih")
    fih.run("p.fih", month, "out")
    write_project(opened, "p.fih")
    assert len(deliveries()) == 2


def test_nothing_is_written_over_an_input_or_another_recipe():
    months = begin(2)
    for target in ("p.fih", *months):
        with pytest.raises(fih.OutputError, match="is an input"):
            fih.run("p.fih", months[1], target, force=True)
    with pytest.raises(fih.OutputError, match="other secrets or settings"):
        fih.hide(months[1], SECRETS[:1], "2%", "mm1").save("b.csv", project="p.fih")
    with pytest.raises(fih.OutputError, match="into a folder"):
        fih.run("p.fih", months, "b.csv")


def test_a_damaged_record_is_named():
    month = begin(2)[1]
    document = json.loads(Path("p.fih").read_text())
    trail = document["ledger"]["deliveries"][0]["trail"]
    trail["contents"] = trail["contents"][:-8]
    Path("p.fih").write_text(json.dumps(document))
    with pytest.raises(fih.InputError, match="is damaged"):
        fih.run("p.fih", month, "out")


@pytest.mark.parametrize("name", ["baskets", "table", "spellings"])
def test_a_project_of_the_first_version_runs_and_keeps_its_results(name):
    shutil.copytree(Path(__file__).parents[1] / "stored" / "0.1.0", "old")
    path = os.path.join("old", f"{name}.fih")  # noqa: PTH118
    before = read_project(path)
    assert fih.run(path, output="out").result.metrics.hiding_failures == 0
    after = read_project(path)
    assert after.plan == before.plan and [run.saved for run in after.runs] == [
        run.saved for run in before.runs
    ]
    assert len(after.ledger.deliveries) == 1

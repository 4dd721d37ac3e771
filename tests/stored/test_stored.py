"""What users stored with a release opens whole. The files beside this one are never written again."""

import csv
import hashlib
import json
import shutil
from pathlib import Path

import pytest

import fih_toolbox as fih
from fih_toolbox.gui.state.requests import Output
from fih_toolbox.gui.worker import jobs
from fih_toolbox.gui.worker.store import Context, Store
from fih_toolbox.projects.storage import read_project

FIRST = Path(__file__).parent / "0.1.0"
EXPECTED = json.loads((FIRST / "expected.json").read_text())


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIRST, tmp_path / "stored")


@pytest.mark.parametrize("name", EXPECTED)
def test_a_project_gives_the_results_and_the_exports_that_it_gave(folder, name):
    project, context = read_project(str(folder / name)), Context(Store())
    assert [run.algorithm for run in project.runs] == list(EXPECTED[name])
    for run in project.runs:
        summary = jobs.run(context, run).summary
        out = folder / ("out.json" if run.is_release else "out.csv")
        jobs.export(context, Output(str(out), ()), run.id, "", True, False)
        found = {**summary.record(), "sha256": hashlib.sha256(out.read_bytes()).hexdigest()}
        expected = EXPECTED[name][run.algorithm]
        assert {key: found[key] for key in expected} == expected


def test_a_stored_result_gets_a_verdict_and_claims_no_decoy_that_it_did_not_hide(folder):
    context = Context(Store())
    run = read_project(str(folder / "table.fih")).runs[0]
    assert jobs.run(context, run).summary.verdict == "stands out"
    result = context.result(run.id)
    after = [set(row) for row in result.sanitized()]
    assert len(result.decoys) < len(result.job.problem.cover.decoys)
    assert all(sum(set(decoy.items) <= row for row in after) < 20 for decoy in result.decoys)


def test_a_project_keeps_its_settings(folder):
    project = read_project(str(folder / "baskets.fih"))
    plan = project.plan
    assert plan.secrets == (("beer", "nappies"), ("bread", "cheese", "wine"))
    assert (plan.support, plan.settings.hide_below, plan.settings.seed) == ("6%", "22", 3)
    assert (plan.settings.keep, plan.settings.protect) == ((("bread", "cheese"),), ("beer",))
    assert project.ticked == ("least-loss", "wba", "rss")
    assert project.options == {"wba": {"time_limit": 9.0}}


def test_a_pattern_release_opens_with_every_count(folder):
    stored = json.loads((folder / "release.json").read_text())
    opened = fih.synthesize(folder / "release.json").release
    assert (opened.transactions, opened.min_count) == (400, 24)
    assert {frozenset(one.items): one.count for one in opened} == {
        frozenset(one["items"]): one["count"] for one in stored["itemsets"]
    }


def test_a_comparison_record_repeats_and_keeps_its_columns(folder):
    def rows(path):
        return list(csv.DictReader(path.read_text().splitlines()))

    stored = rows(folder / "runs.csv")
    first = stored[0]
    names = [row["algorithm"] for row in stored]
    secrets = json.loads(first["secrets"])
    again = fih.compare(folder / "baskets.csv", secrets, first["min_support"], names, seed=int(first["seed"]))
    again.save(folder / "again.csv")
    for old, new in zip(stored, rows(folder / "again.csv"), strict=True):
        lasting = old.keys() - {"seconds", "version"}
        if old["algorithm"] == "least-loss":  # It now breaks its ties by this.
            assert float(new["information_loss"]) <= float(old["information_loss"])
            lasting.remove("information_loss")
        assert {key: new[key] for key in lasting} == {key: old[key] for key in lasting}

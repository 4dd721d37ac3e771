"""The workspace, the project format and the copied command, without a window."""

import json
import shlex
from dataclasses import replace
from typing import get_type_hints

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fih_toolbox.cli import build_parser
from fih_toolbox.cli.reading import reading_options
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.gui.state.command_line import arguments_of, quoted
from fih_toolbox.gui.state.failures import FIELD_TITLES, failure_of
from fih_toolbox.gui.state.wording import status_text
from fih_toolbox.gui.state.workspace import Workspace
from fih_toolbox.model.errors import MORE_ITEMSETS, InputError, OutputError, Remedy
from fih_toolbox.model.settings import Settings
from fih_toolbox.model.sharing import PATTERNS, ROWS
from fih_toolbox.projects.recipe import DataFile, Plan, PlanChanges, Run, SavedHiding
from fih_toolbox.projects.storage import Project, is_project, read_project, write_project

names = st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=6)
itemsets = st.sets(names, min_size=1, max_size=3).map(lambda items: tuple(sorted(items)))
families = st.lists(itemsets, max_size=4, unique=True).map(tuple)
anything = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=8)
    | st.just("\0")
    | st.just("x" * 999),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=5,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("projects")


def example(folder, **changes):
    source = DataFile(str(folder / "data.csv"), ReadOptions(key=("a", "b"), separator=";"), "ab12")
    plan = Plan(source, "1%", (("x", "y"),)).changed(keep=(("z",),), protect=("x",)).changed(**changes)
    saved = SavedHiding(b"\1" * 8, b"\0" * 4, ("y",), b"\3" * 8, "done", 1.5, 0.5, 2)
    run = Run(plan, "ma", {"time_limit": 3.0}, saved=saved)
    return Project(plan, ("ma", "rss"), {"ma": {"time_limit": "3"}}, (run,))


@given(families, families, st.text(max_size=5), st.integers(0, 2**63 - 1), st.booleans())
def test_a_project_reads_back_as_it_was(folder, secrets, keep, support, seed, as_published):
    project = example(
        folder, secrets=secrets, keep=keep, support=support, seed=seed, as_published=as_published
    )
    write_project(project, str(folder / "p.fih"))
    back = read_project(str(folder / "p.fih"))
    assert replace(back, runs=()) == replace(project, runs=())
    assert vars(back.runs[0]) == {**vars(project.runs[0]), "id": back.runs[0].id}


def places(value):
    """Each container in a document, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@settings(max_examples=500)
@given(st.data())
def test_a_damaged_project_is_read_or_clearly_refused(folder, data):
    path = folder / "fuzzed.fih"
    if not (folder / "sound.fih").exists():
        write_project(example(folder), str(folder / "sound.fih"))
    content = (folder / "sound.fih").read_bytes()
    if data.draw(st.integers(0, 4)):
        document = json.loads(content)
        spots = list(places(document))
        holder, key = spots[data.draw(st.integers(0, len(spots) - 1))]
        holder[key] = data.draw(anything)
        content = json.dumps(document).encode()
    else:
        at = data.draw(st.integers(0, len(content)))
        content = (
            content[:at] + data.draw(st.binary(max_size=3)) + content[at + data.draw(st.integers(0, 40)) :]
        )
    path.write_bytes(content)
    try:
        project = read_project(str(path))
    except InputError as error:
        assert path.name in str(error)
    else:
        assert hash(project.plan) and all(
            isinstance(name, str) for secret in project.plan.secrets for name in secret
        )


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "not valid JSON"), ("[" * 100_000, "not valid JSON"), ("[]", "not a project"),
     ('{"format": "fih-toolbox project", "version": 99}', "version 99")],
    ids=["empty", "deep", "list", "newer"],
)  # fmt: skip
def test_a_file_that_is_no_project_says_why(tmp_path, content, cause):
    (tmp_path / "p.fih").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_project(str(tmp_path / "p.fih"))


def test_a_project_finds_data_that_moved_with_it(tmp_path):
    (old := tmp_path / "old").mkdir()
    (old / "data.csv").touch()
    write_project(example(old), str(old / "p.fih"))
    new = old.rename(tmp_path / "new")
    assert read_project(str(new / "p.fih")).plan.source.path == str(new / "data.csv")


def test_a_full_disk_leaves_the_old_project(tmp_path, monkeypatch):
    def fail(_descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "p.fih").write_text("old")
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(OutputError, match="No space"):
        write_project(example(tmp_path), str(tmp_path / "p.fih"))
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("p.fih", "old")]


@given(
    st.lists(st.tuples(st.sampled_from(["secrets", "keep"]), st.sampled_from([("a",), ("a", "b"), ("c",)])))
)
def test_undo_and_redo_retrace_every_edit(edits):
    workspace, history = Workspace(), [Plan()]
    for role, items in edits:
        workspace.toggle(role, items)
        history.append(workspace.plan)
        assert role == "keep" or items not in set(workspace.plan.secrets) & set(workspace.plan.settings.keep)
    for plan in reversed(history[:-1]):
        workspace.undo()
        assert workspace.plan == plan
    assert not workspace.can_undo
    for plan in history[1:]:
        workspace.redo()
        assert workspace.plan == plan


@pytest.mark.parametrize(
    "change",
    [{"support": "3"}, {"secrets": (("a",),)}, {"keep": (("b",),)}, {"protect": ("b",)}, {"margin": "2"},
     {"crowd": 3}, {"edit": "rows"},
     {"hide_below": "1"}, {"seed": 1}, {"as_published": True}, {"source": DataFile("other.csv")}],
)  # fmt: skip
def test_any_change_to_the_plan_makes_a_result_stale(change):
    workspace = Workspace()
    workspace.add_run(Run(workspace.plan, "ma", summary=object()), choose=True)
    assert workspace.current
    workspace.edit(**change)
    assert workspace.current is None


def test_each_change_to_a_plan_has_the_type_of_its_field():
    known = get_type_hints(Plan) | get_type_hints(Settings)
    assert get_type_hints(PlanChanges).items() <= known.items()


def test_undo_leaves_a_later_setting_as_it_is():
    workspace = Workspace()
    workspace.mark("secrets", [("a",)])
    workspace.edit(seed=5)
    workspace.undo()
    assert workspace.plan == Plan().changed(seed=5) and not workspace.can_undo


def test_an_error_names_the_fields_of_the_window_and_leaves_a_name_as_it_is():
    remedy = Remedy("If each line is a purchase", {"layout": "long", "key": ("day", "till"), "item": None})
    assert failure_of(InputError("There is no item '--key'.", remedy, MORE_ITEMSETS)).message == (
        "There is no item '--key'. If each line is a purchase, set “Layout” to A line for each purchase "
        "and “Basket key” to day, till and “Item column”."
    )
    assert ReadOptions().as_dict().keys() <= FIELD_TITLES.keys()


def test_a_json_file_is_a_project_only_by_its_content(tmp_path):
    write_project(example(tmp_path), str(tmp_path / "project.json"))
    (tmp_path / "data.json").write_text('[["format", "fih-toolbox project"], ["tea"]]')
    found = [is_project(str(tmp_path / name)) for name in ("project.json", "data.json", "gone.fih")]
    assert found == [True, False, True]


def test_a_published_optimum_is_not_called_the_best_hiding():
    summary = {"status": "optimal", "side_effects": 9, "lower_bound": None, "gap": 0.0}
    assert status_text(summary) == "Done, best by its own measure"


@given(
    st.lists(names.filter(lambda name: name.strip() == name), max_size=3),
    st.sampled_from([("ma", ROWS), ("rss", PATTERNS)]),
)
def test_the_command_carries_any_name_as_text(odd, method):
    options = ReadOptions(
        exclude=tuple(odd), separator="\t", header=0, label="", positive_only=True, key=("a", "b")
    )
    plan = Plan(DataFile("/data/x y.csv", options), "1%", as_published=True).changed(protect=tuple(odd))
    run = Run(plan, method[0], {"time_limit": 2.0}, method[1])
    command = quoted(arguments_of(run, {"secrets": "/s.txt"}, "/out.csv", False), windows=False)
    parsed = build_parser().parse_args(shlex.split(command)[1:])
    assert ReadOptions.of(**reading_options(parsed)) == options
    assert (parsed.protect, parsed.margin, parsed.time_limit) == (odd, "0", 2.0)


def test_powershell_gets_single_quotes():
    assert (
        quoted(["hide", "it's $x.csv", "--seed", "1"], windows=True) == "fih hide 'it''s $x.csv' --seed '1'"
    )

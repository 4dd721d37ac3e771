from dataclasses import fields

import brute
import pytest

import fih_toolbox as fih
from fih_toolbox.api.keywords import HideKeywords
from fih_toolbox.files import ReadOptions
from fih_toolbox.model.settings import Settings

ROWS, SECRETS = brute.lists(brute.WORKED_ROWS), brute.lists(brute.WORKED_SECRETS)


def test_every_option_is_a_typed_keyword():
    assert HideKeywords.__optional_keys__ == {one.name for one in (*fields(ReadOptions), *fields(Settings))}


def test_every_function_reads_with_the_options_of_load(tmp_path):
    path = tmp_path / "in.csv"
    path.write_text("".join(",".join([*row, "bag"]) + "\n" for row in ROWS))
    reading = {"layout": "baskets", "exclude": ["bag"]}
    assert fih.info(path, **reading).items == 4
    assert len(fih.mine(path, 2, **reading)) == 13
    assert len(fih.border(path, SECRETS, 2, **reading).positive) == 4
    assert fih.hide(path, SECRETS, 2, **reading).figures()["frequent"] == 13
    assert fih.patterns(path, SECRETS, 2, **reading).figures()["frequent"] == 13
    assert fih.compare(path, SECRETS, 2, "wba", allow_infrequent=True, **reading).runs[0]["frequent"] == 13
    assert fih.compare_borders(path, SECRETS, 2, "levelwise", **reading).runs[0]["border_size"] == 4
    assert not fih.verify(path, path, SECRETS, 2, **reading).hidden


@pytest.mark.parametrize(("keywords", "option"), [({"colour": 1}, "colour"), ({"layout": "long"}, "layout")])
def test_a_keyword_that_cannot_apply_is_named(keywords, option):
    with pytest.raises(fih.InputError) as caught:
        fih.hide(fih.load(ROWS), SECRETS, 2, **keywords)
    assert caught.value.option == option


def test_itemsets_mined_before_are_taken_only_if_they_are_all_of_this_datas():
    whole = fih.mine(ROWS, 1)
    assert len(fih.prepare(ROWS, SECRETS, 2, frequent=whole.by_support()).problem.frequent) == 13
    for wrong in (fih.mine(ROWS[1:], 2), fih.mine(ROWS, 2, "maximal"), whole.by_support(3)):
        with pytest.raises(fih.InputError, match="not all of this data's"):
            fih.prepare(ROWS, SECRETS, 2, frequent=wrong)
        with pytest.raises(fih.InputError, match="not all of this data's"):
            fih.compare(ROWS, SECRETS, 2, "wba", frequent=wrong)


def test_a_remedy_is_a_value_and_a_sentence():
    with pytest.raises(fih.LimitError) as caught:
        fih.mine(ROWS, 1, max_itemsets=3)
    assert "--" not in caught.value.cause
    assert {"max_itemsets": None} in [remedy.options for remedy in caught.value.remedies]
    assert str(caught.value).endswith("To raise the limit, use --max-itemsets.")

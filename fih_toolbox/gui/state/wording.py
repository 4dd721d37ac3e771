"""Results, needs and failures, in plain words."""

import re
from collections.abc import Mapping
from typing import Any

from fih_toolbox.gui.state.messages import Failure, Need, Needs
from fih_toolbox.model.errors import MORE_ITEMSETS, FihError
from fih_toolbox.model.phrases import counted
from fih_toolbox.projects.recipe import Items, Run

_KEEPS_NAMED = 8
NAMES_SECRETS = "It names the secrets, so keep it from the recipient."

#: A published program's optimum is that program's alone: it says nothing of the side effects.
_STATUSES = {
    "done": "Done",
    "optimal": "Solved its own program",
    "feasible": "Nearly solved its own program",
    "time limit": "Best at the time limit",
    "stopped": "Best when stopped",
    "solver failed": "Best before the solver failed",
}

#: What the window calls each option.
FIELD_TITLES = {
    "layout": "Layout",
    "sheet": "Sheet",
    "separator": "Separator",
    "encoding": "Encoding",
    "header": "Header row",
    "key": "Basket key",
    "item": "Item column",
    "label": "Description",
    "quantity": "Quantity",
    "case": "Letter case",
    "exclude": "Leave out items",
    "max_basket": "Largest basket",
    "positive_only": "Leave out lines with no positive quantity",
    "max_unpacked_mb": "Unpack at most",
    "hide_below": "Recipient's lowest support",
}
_OPTION = re.compile(rf"(?<!\S)--({'|'.join(FIELD_TITLES).replace('_', '-')})\b")


def for_window(message: str) -> str:
    """Messages name the command line's options. Here, those are fields."""
    message = message.replace(" " + MORE_ITEMSETS.sentence(), "")
    return _OPTION.sub(lambda found: f"“{FIELD_TITLES[found[1].replace('-', '_')]}”", message)


def failure_of(error: BaseException) -> Failure:
    if isinstance(error, MemoryError):
        message = "There is not enough memory for this. A higher support needs less."
    elif isinstance(error, FihError | OSError):
        message = for_window(str(error))
    else:
        message = f"The toolbox met a fault of its own ({type(error).__name__}: {error}). Your work is safe."
    return Failure(message, type(error).__name__, getattr(error, "option", ""), getattr(error, "choices", ()))


def joined(labels: Items) -> str:
    """An itemset as it would be typed."""
    return ", ".join(map(quoted_name, labels))


def quoted_name(name: str) -> str:
    """An item's name as it is typed in a list."""
    return '"' + name.replace('"', '""') + '"' if set(name) & set(',;\t"') else name


def run_name(run: Run, runs: tuple[Run, ...]) -> str:
    """Its algorithm, with whichever options tell it from that algorithm's other results."""
    rivals = [one for one in runs if one.algorithm == run.algorithm and one.id != run.id]
    differing = [
        f"{name.replace('_', ' ')} {'unset' if value is None else value}"
        for name, value in run.options.items()
        if any(one.options.get(name) != value for one in rivals)
    ]
    return f"{run.algorithm} ({', '.join(differing)})" if differing else run.algorithm


def need_texts(need: Need, hide_below: int) -> list[str]:
    """What a secret needs: in full, and then in ever fewer words."""
    baskets = counted(need.support, "basket")
    if not need.support:
        return ["No basket holds it. Is it a slip?"]
    if need.support < hide_below:
        return [f"In {baskets}: already rare enough"]
    if not need.rows:
        return [f"In {baskets}: goes with a shorter secret"]
    if not need.supersets:
        return [f"Cut from {need.rows:,} of {baskets}", f"Cut {need.rows:,} of {need.support:,}"]
    patterns = counted(need.supersets, "pattern")
    return [
        f"Cut from {need.rows:,} of {baskets}, and takes {patterns} with it",
        f"Cut {need.rows:,} of {baskets}; takes {patterns}",
        f"Cut {need.rows:,} of {need.support:,}; takes {patterns}",
        f"Cut {need.rows:,}; takes {patterns}",
    ]


def secrets_text(count: int, needs: Needs | str | None) -> tuple[str, bool]:
    """What all the secrets need, and whether something is wrong with them."""
    if not count:
        return "Or tick the patterns to hide in the table.", False
    if not isinstance(needs, Needs):
        return needs or f"{counted(count, 'secret')}.", bool(needs)
    if not needs.targets:
        return f"Nothing to hide: no secret is in {needs.hide_below:,} baskets or more.", True
    doomed = counted(needs.doomed, "more pattern") if needs.doomed else "No other pattern"
    text = f"{counted(count, 'secret')}. {doomed} must go with {'it' if count == 1 else 'them'}."
    absent = sum(not need.support for need in needs.secrets.values())
    return text + f" No basket holds {absent:,} of them." * bool(absent), bool(absent)


def status_text(summary: Mapping[str, Any]) -> str:
    """From a run's summary, or a row of a comparison."""
    if provable := summary.get("provable"):
        return f"Counts give away {counted(len(provable), 'secret')}"
    if "side_effects" in summary and summary.get("lower_bound") == summary["side_effects"]:
        return "Fewest side effects, proved"
    words = _STATUSES.get(summary["status"], summary["status"])
    return words + (f", gap {summary['gap']:.1%}" if summary.get("gap") else "")


def lost_keeps_text(run: Run) -> str:
    lost = run.summary["lost_keeps"]
    more = f" and {len(lost) - _KEEPS_NAMED:,} more" if len(lost) > _KEEPS_NAMED else ""
    return f"Could not keep {', '.join(lost[:_KEEPS_NAMED])}{more}." if lost else ""


def verdict(run: Run) -> str:
    summary = run.summary
    secrets = summary["secrets"]
    subject = {1: "The secret is", 2: "Both secrets are"}.get(secrets, f"All {secrets:,} secrets are")
    parts = [
        f"{run.algorithm}: {subject} {'left out' if run.is_release else 'hidden'}.",
        f"{summary['side_effects']:,} of {counted(summary['ideal'], 'other pattern')} lost.",
    ]
    if summary["provable"]:
        parts.append(f"The counts give away {counted(len(summary['provable']), 'secret')}.")
    if summary["lost_keeps"]:
        parts.append(lost_keeps_text(run))
    elif summary["lower_bound"] and not run.is_release:
        parts.append(f"No hiding can lose fewer than {summary['lower_bound']:,}.")
    return " ".join(parts)

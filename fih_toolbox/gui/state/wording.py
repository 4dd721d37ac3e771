"""Results and needs, in plain words."""

from collections.abc import Mapping
from typing import Any

from fih_toolbox.evaluation.summary import Summary
from fih_toolbox.gui.state.failures import Failure
from fih_toolbox.gui.state.values import Line, Need, Needs
from fih_toolbox.model.phrases import counted, listed
from fih_toolbox.projects.recipe import Items, Run

_KEEPS_NAMED = 8
NAMES_SECRETS = "It names the secrets, so keep it from the recipient."

#: A published program's optimum is that program's alone: it says nothing of the side effects.
_STATUSES = {
    "done": "Done",
    "optimal": "Done, best by its own measure",
    "feasible": "Done, close to its own best",
    "time limit": "Best at the time limit",
    "stopped": "Best when stopped",
    "solver failed": "Best before the solver failed",
    "too large to prove": "Done, but too large to prove best",
}


def joined(labels: Items) -> str:
    """An itemset as it would be typed."""
    if isinstance(labels, Line):
        return labels[0]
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
    return titled(run.algorithm, ", ".join(differing))


def need_texts(need: Need, hide_below: int) -> list[str]:
    """What a secret needs: in full, and then in ever fewer words."""
    baskets = counted(need.support, "basket")
    if not need.support:
        return ["In no basket. Is it a typing mistake?"]
    if need.state:
        return [need.state]
    if need.support < hide_below:
        return [f"In {baskets}: already rare enough"]
    if not need.rows:
        return [f"In {baskets}: hidden with a shorter secret"]
    goal = f"In {baskets}; must drop to {need.support - need.rows:,}"
    if not need.supersets:
        return [goal]
    return [f"{goal}. It is part of {counted(need.supersets, 'longer pattern')}", goal]


def secrets_text(count: int, needs: Needs | Failure | None) -> tuple[str, bool]:
    """What all the secrets need, and whether something is wrong with them."""
    if not count:
        return (
            "Or tick them on the Patterns or Rules tab. You can also type a rule, a -> b, or a link, a ~ b.",
            False,
        )
    if needs is None:
        return f"{counted(count, 'secret')}.", False
    if isinstance(needs, Failure):
        return needs.message, True
    if not needs.targets and any(need.state for need in needs.secrets.values()):
        return "Nothing to hide: every secret is hidden already.", True
    if not needs.targets:
        return f"Nothing to hide: no secret is in {needs.hide_below:,} baskets or more.", True
    text = f"{counted(count, 'secret')}."
    if needs.doomed:
        them = "it" if count == 1 else "them"
        text += f" Hiding {them} also hides {counted(needs.doomed, 'longer pattern')} containing {them}."
    if absent := sum(not need.support for need in needs.secrets.values()):
        return f"{text} No basket holds {absent:,} of them.", True
    return text, False


def status_text(record: Mapping[str, Any]) -> str:
    """How a run ended, from its record."""
    if "side_effects" in record and record.get("lower_bound") == record["side_effects"]:
        return "Done, and none can lose fewer patterns"
    words = _STATUSES.get(record["status"], record["status"])
    return f"{words} (within {record['gap']:.1%})" if record.get("gap") else words


def lost_keeps_text(summary: Summary) -> str:
    lost = summary.lost_keeps
    return f"Could not keep {listed(lost, _KEEPS_NAMED, quote=False)}." if lost else ""


def given_away_text(summary: Summary) -> str:
    return f"The counts give away {counted(summary.given_away, 'secret')}." if summary.given_away else ""


def summary_text(summary: Summary) -> str:
    return " ".join(filter(None, (given_away_text(summary), lost_keeps_text(summary), summary.headline)))


def titled(title: str, detail: str) -> str:
    return f"{title} ({detail})" if detail else title

"""Arguments that several commands share."""

from argparse import ArgumentParser, Namespace, _ActionsContainer
from typing import Any

from fih_toolbox.cli.reading import add_reading_options
from fih_toolbox.model.defaults import CROWD, EDITS, MAX_ITEMSETS
from fih_toolbox.model.settings import Settings


def add_data(parser: ArgumentParser, metavar: str = "DATA") -> None:
    parser.add_argument("data", metavar=metavar, help="a file of transactions")
    add_json(parser)
    add_reading_options(parser)


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def add_hide_below(parser: ArgumentParser) -> None:
    parser.add_argument("--hide-below", metavar="X", help="the lowest support that the recipient might use")


def add_support(parser: ArgumentParser, more: str = "") -> None:
    forms = f"a count (88), a percentage (0.5%%) or a fraction (0.005, 1/3){more}"
    parser.add_argument("--min-support", required=True, metavar="X", help=forms)
    limit = f"refuse to mine more itemsets than this (default {MAX_ITEMSETS:,})"
    parser.add_argument("--max-itemsets", type=int, default=MAX_ITEMSETS, metavar="N", help=limit)


def add_secrets(parser: _ActionsContainer, required: bool = True) -> None:
    parser.add_argument(
        "--sensitive",
        required=required,
        metavar="FILE",
        help="the secrets, one on each line: a, b or a -> b or a ~ b",
    )


def add_output(parser: ArgumentParser, what: str, required: bool = True) -> None:
    parser.add_argument("-o", "--output", required=required, metavar="OUT", help=what)
    parser.add_argument("--force", action="store_true", help="replace an existing file that is not an input")


def add_confidence(parser: ArgumentParser, meaning: str, required: bool = False) -> None:
    parser.add_argument(
        "--min-confidence", required=required, metavar="C", help=f"{meaning}, such as 60%% or 0.6"
    )


def add_families(parser: ArgumentParser) -> None:
    parser.add_argument("--families", metavar="FILE", help="product families, in the columns item and family")
    parser.add_argument("--family-column", metavar="COL", help="the column that names each item's family")


def add_kinds(parser: ArgumentParser) -> None:
    add_confidence(parser, "the confidence that each secret rule ends below")
    lift = "the most lift that a secret link keeps (default: the median among the commonest items' pairs)"
    parser.add_argument("--max-lift", metavar="L", help=lift)
    add_families(parser)


def add_run_settings(parser: ArgumentParser, margin: str = "auto") -> None:
    band = (
        "auto ends each secret in a crowd; a number spreads the secrets over that many supports below the "
        f"threshold, with no decoys; 0 is the papers' settings (default {margin})"
    )
    parser.add_argument("--margin", default=margin, metavar="M", help=band)
    crowd = f"how many itemsets a recipient cannot tell each secret from, itself included (default {CROWD})"
    parser.add_argument("--crowd", type=int, default=CROWD, metavar="N", help=crowd)
    edit = (
        "delete items, leave whole rows out, or move items to other rows, which keeps the totals true and "
        "not the baskets (default: rows for a table, and otherwise delete)"
    )
    parser.add_argument("--edit", choices=EDITS, help=edit)
    add_kinds(parser)
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="settles random choices (default 0)")
    parser.add_argument(
        "--time-limit", type=float, metavar="S", help="seconds that a solver or search may take"
    )


def add_hiding_settings(parser: ArgumentParser) -> None:
    add_run_settings(parser)
    add_hide_below(parser)
    parser.add_argument("--keep", metavar="FILE", help="patterns to keep before all others, one on each line")
    value = "a column of prices or amounts: the result gives the value lost, and least-loss spares it"
    parser.add_argument("--value", metavar="COL", help=value)
    protect = "an item that is never deleted; repeat it, or list several, separated by commas"
    parser.add_argument("--protect", action="append", default=[], metavar="ITEM", help=protect)
    idle = "accept secrets that no row holds, and a run with nothing to hide"
    parser.add_argument("--allow-infrequent", action="store_true", help=idle)


def add_also_key(parser: ArgumentParser) -> None:
    grouping = (
        "a column under which the secrets must be hidden too, though it does not look like a member's number"
    )
    parser.add_argument("--also-key", action="append", default=[], metavar="COL", help=grouping)


def add_columns(parser: ArgumentParser) -> None:
    columns = (
        "other columns of a long file to export as well, A,B or all; the secrets are hidden under them too"
    )
    parser.add_argument("--columns", metavar="C", help=columns)
    add_also_key(parser)
    parser.add_argument(
        "--pseudonyms", metavar="COL[,COL]", help="columns to export with pseudonyms for values"
    )
    fresh = "give each delivery its own pseudonyms, so that deliveries cannot be joined by them"
    parser.add_argument("--fresh-pseudonyms", action="store_true", help=fresh)


def add_resend(parser: ArgumentParser) -> None:
    resend = (
        "let transactions that the project has sent go out changed, which shows the edits to whoever has both"
    )
    parser.add_argument("--resend", action="store_true", help=resend)


def hiding_settings(arguments: Namespace) -> dict[str, Any]:
    """Those keywords of `prepare` that the command has arguments for."""
    return {name: getattr(arguments, name) for name in ("progress", *vars(Settings())) if name in arguments}

"""The report's first page, for a manager. Every list is capped, so that it is one page for any run."""

from collections.abc import Iterator, Sequence

from fih_toolbox.evaluation.conclusion import Conclusion, SecretFate
from fih_toolbox.figures.report.document import Banner, Element, Heading, Paragraph, TextTable, Tiles
from fih_toolbox.model.phrases import counted

_MOST_SECRETS, _MOST_PRODUCTS, _MOST_CAUTIONS = 6, 3, 2


def first_page(found: Conclusion, exported: str, columns: Sequence[str]) -> Iterator[Element]:
    """`columns` is the sentences on what is sent."""
    yield Banner(found.headline, found.reason, found.is_safe)
    yield Paragraph(f"Next: {found.next_step(exported)}", most_lines=4)
    yield Tiles(found.figures)
    yield Heading("The secrets")
    yield secrets_table(found.secrets[:_MOST_SECRETS], most_lines=1)
    if len(found.secrets) > _MOST_SECRETS:
        yield Paragraph(f"And {len(found.secrets) - _MOST_SECRETS:,} more, listed at the end.")
    for text in found.cautions[:_MOST_CAUTIONS]:
        yield Paragraph(text, bullet=True, most_lines=2)
    if len(found.cautions) > _MOST_CAUTIONS:
        more = counted(len(found.cautions) - _MOST_CAUTIONS, "more warning")
        yield Paragraph(f"The later pages have {more}.", bullet=True)
    yield Paragraph(found.scope, most_lines=5)
    yield Heading("What it cost")
    for text in found.costs:
        yield Paragraph(text, bullet=True, most_lines=2)
    if found.products:
        rows = tuple(
            (one.label, f"{one.baskets:,}", f"{one.lost:,}", f"{one.share:.1%}")
            for one in found.products[:_MOST_PRODUCTS]
        )
        header = ("Worst-hit products", "Baskets", "Lost", "Share")
        yield TextTable(header, rows, (7, 1.3, 1.3, 1.3), (1, 2, 3), most_lines=1)
    yield Heading("What is sent")
    for text in columns:
        yield Paragraph(text, most_lines=2)


def secrets_table(secrets: Sequence[SecretFate], most_lines: int) -> TextTable:
    rows = tuple((one.label, one.before, one.after, one.verdict) for one in secrets)
    return TextTable(("Secret", "Before", "After", "Verdict"), rows, (7, 1.3, 1.5, 1.7), (1, 2), most_lines)

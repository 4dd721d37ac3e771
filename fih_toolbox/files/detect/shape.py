"""What detection hands to a layout."""

from dataclasses import dataclass

from fih_toolbox.files.detect.first_rows import FirstRows
from fih_toolbox.files.detect.look import Look
from fih_toolbox.files.detect.rules import apply_rules
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.sources.source import Source
from fih_toolbox.model.arrays.sets import Array


@dataclass(frozen=True, eq=False)
class Shape:
    #: Every option on which the reading depends is settled here, but for `case`.
    options: ReadOptions
    layout: str
    header: int
    sample: FirstRows
    keys: list[int]
    #: The records under the header that give units, or Orange's types and flags.
    declarations: tuple[int, ...]
    comments: Array
    totals: Array
    is_orange: bool
    #: Whether the header has no cell over the first column.
    is_short: bool


def detect(source: Source, options: ReadOptions) -> Shape:
    look = Look(source, options, options)
    apply_rules(look)
    options, headed = look.options, look.settled
    assert options.layout and options.header is not None
    return Shape(
        options=options,
        layout=options.layout,
        header=0 if source.columns is not None else options.header,
        sample=headed.sample,
        keys=look.find(headed.sample, options.key),
        declarations=headed.declarations,
        comments=look.comments,
        totals=look.totals,
        is_orange=headed.is_orange,
        is_short=headed.is_short,
    )

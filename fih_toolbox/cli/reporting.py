"""The `--report` option of the commands that export."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fih_toolbox.model.errors import OutputError

if TYPE_CHECKING:
    from fih_toolbox.api.shareable import Shareable
    from fih_toolbox.files import Export


def add_report(parser: ArgumentParser) -> None:
    report = "also write a PDF report, which names the secrets and is not for the recipient"
    parser.add_argument("--report", metavar="PDF", help=report)


def check_report(arguments: Namespace, inputs: Sequence[Path]) -> None:
    if arguments.report is not None:
        from fih_toolbox.figures.saving import check_report_output

        check_report_output(arguments.report, arguments.force, inputs, arguments.output)


def save_report(arguments: Namespace, result: "Shareable", export: "Export") -> list[str]:
    """Write the report if one was asked for, and give what to say of it."""
    if arguments.report is None:
        return []
    from fih_toolbox.figures.report.build import build_report
    from fih_toolbox.figures.saving import write_report

    report = build_report(result, export, progress=arguments.progress)
    try:
        write_report(report, arguments.report, arguments.force)
    except OutputError as error:
        raise OutputError(
            f"{arguments.output} was written and verified, but not the report. {error}"
        ) from None
    return [f"Wrote {arguments.report}. It names the secrets, so do not share it with the recipient."]

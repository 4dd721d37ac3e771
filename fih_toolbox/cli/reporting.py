"""What the commands that export say of it: the verdict, the report and the note for the recipient."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fih_toolbox.cli.output import say
from fih_toolbox.model.errors import OutputError
from fih_toolbox.model.progress import Progress

if TYPE_CHECKING:
    from fih_toolbox.api.shareable import Shareable
    from fih_toolbox.files import Export


def add_report(parser: ArgumentParser) -> None:
    report = "also write a PDF report, which names the secrets and is not for the recipient"
    parser.add_argument("--report", metavar="PDF", help=report)
    note = "also write a note for the recipient, which says how far the file can be trusted"
    parser.add_argument("--note", metavar="TXT", help=note)


def check_report(arguments: Namespace, inputs: Sequence[Path]) -> None:
    if arguments.report is not None:
        from fih_toolbox.figures.saving import check_report_output

        check_report_output(arguments.report, arguments.force, inputs, arguments.output)
    if arguments.note is not None:
        from fih_toolbox.api.advice.note import check_note_output

        check_note_output(arguments.note, arguments.force, inputs, arguments.output)


def save_report(arguments: Namespace, result: "Shareable", export: "Export") -> list[str]:
    """Write the report and the note if they were asked for, and give what to say of them."""
    said, missing = [], "note"
    try:
        if arguments.note is not None:
            from fih_toolbox.api.advice.note import recipient_note

            recipient_note(result, arguments.note, export, force=arguments.force)
            said.append(f"Wrote {arguments.note}, which may go to the recipient.")
        missing = "report"
        if arguments.report is not None:
            from fih_toolbox.figures.report.build import build_report
            from fih_toolbox.figures.saving import write_report

            report = build_report(result, export, progress=arguments.progress)
            write_report(report, arguments.report, arguments.force)
            said.append(
                f"Wrote {arguments.report}. It names the secrets, so do not share it with the recipient."
            )
    except OutputError as error:
        raise OutputError(f"{export.path} was written and verified, but not the {missing}. {error}") from None
    return said


def say_conclusion(result: "Shareable", export: "Export", progress: Progress) -> None:
    """It comes last, where a terminal leaves it in sight."""
    found = result.conclusion(progress)
    say("", found.sentence(), f"Next: {found.next_step(export.path.name)}")

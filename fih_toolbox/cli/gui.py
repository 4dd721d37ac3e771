"""Open the window, with a data file, a project or a sample if one is given."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from fih_toolbox.cli.arguments import add_secrets
from fih_toolbox.cli.reading import add_reading_options, reading_options
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.files.samples import SAMPLES
from fih_toolbox.gui import check_desktop
from fih_toolbox.model.errors import InputError
from fih_toolbox.model.threshold import Threshold

_SAMPLES = {sample.title.lower().replace(" ", "-"): sample for sample in SAMPLES}


def configure(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("data", nargs="?", metavar="DATA", help="a file of transactions, or a .fih project")
    what.add_argument("--sample", choices=_SAMPLES, help="a sample, with its secrets and its threshold")
    add_secrets(parser, required=False)
    parser.add_argument("--min-support", metavar="X", help="a count (88), a percentage (0.5%%) or a fraction")
    add_reading_options(parser)


def run(arguments: Namespace) -> int:
    path, support, secrets = arguments.data, arguments.min_support, arguments.sensitive
    if sample := _SAMPLES.get(arguments.sample):
        path, support, secrets = sample.data, support or sample.min_support, secrets or sample.secrets
    options = ReadOptions.of(**reading_options(arguments))
    if not path and (support or secrets or options != ReadOptions()):
        raise InputError("These options need data. Name a file, or use --sample.")
    support = str(Threshold.parse(support)) if support else ""
    path, secrets = (str(Path(one).absolute()) if one else "" for one in (path, secrets))
    check_desktop()
    from fih_toolbox.gui.window import launch

    return launch(path, options, support, secrets, remember=not sample)

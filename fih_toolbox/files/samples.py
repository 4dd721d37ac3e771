"""The sample data that comes with the toolbox."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path


@dataclass(frozen=True)
class Sample:
    title: str
    description: str
    data: Path
    secrets: Path
    min_support: str
    as_published: bool = False  #: It opens with the papers' settings.


_FOLDER = Path(str(files("fih_toolbox.resources"))) / "samples"

SAMPLES = (
    Sample(
        "Shop",
        "4,000 invented grocery baskets, with three buying habits to hide.",
        _FOLDER / "shop.csv",
        _FOLDER / "shop-secrets.txt",
        "1%",
    ),
    Sample(
        "Worked example",
        "Six transactions of four items: small enough to follow by hand.",
        _FOLDER / "worked-example.txt",
        _FOLDER / "worked-example-secrets.txt",
        "2",
        as_published=True,
    ),
)

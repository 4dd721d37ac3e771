"""The plot of rules and the graph of links, as plain values that are ready to draw."""

from dataclasses import dataclass
from typing import NamedTuple

from fih_toolbox.model.settings import Items


class RuleDot(NamedTuple):
    key: Items  #: What marks it as a secret.
    label: str
    support: int
    confidence: float
    lift: float


@dataclass(frozen=True)
class RulePlot:
    title: str
    note: str
    dots: tuple[RuleDot, ...]
    secrets: frozenset[Items] = frozenset()


class Product(NamedTuple):
    label: str
    x: float  #: From 0 to 1, as `y` is.
    y: float


class LinkEdge(NamedTuple):
    key: Items  #: What marks it as a secret.
    ends: tuple[int, int]  #: Places among the products.
    support: int
    lift: float


@dataclass(frozen=True)
class LinkGraph:
    title: str
    note: str
    products: tuple[Product, ...]
    edges: tuple[LinkEdge, ...]
    ordinary: float  #: A lift up to this is no link.
    secrets: frozenset[Items] = frozenset()

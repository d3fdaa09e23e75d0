"""The study of Serpent: a ladder of agents on common seeds, two sweeps, and what they show.

N is a snake's length, q is its thickness, and N q^2 is its pressure.
"""

from typing import TYPE_CHECKING

from snakery.lazy import lazy_names

if TYPE_CHECKING:
    from snakery.study.runner import run

__all__ = ["run"]

__getattr__ = lazy_names(__file__)

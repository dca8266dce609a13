"""An itemset, and a rule with its counts."""

from typing import NamedTuple

Itemset = tuple[str, ...]


class Rule(NamedTuple):
    """`both` counts the rows that hold the left side and the right item."""

    left: Itemset
    right: str
    both: int
    left_count: int
    right_count: int

    @property
    def items(self) -> Itemset:
        return (*self.left, self.right)

    def __str__(self) -> str:
        return f"{' + '.join(self.left)} ⇒ {self.right}"

"""How much of the target's own body the paths reached, and whether a proof over them would be hollow."""

from __future__ import annotations

from typing import Any

from attrs import evolve, frozen

from svm.machine.program import Program

_LINES_SHOWN = 8


@frozen(kw_only=True)
class Coverage:
    """Plain data, so that the parts of a split check can be joined."""

    lines: frozenset[int]
    """The lines at which a statement of the target starts."""
    reached: frozenset[int]
    returns: bool
    """Whether some path returned."""
    may_only_raise: bool = False
    needed: frozenset[int] = frozenset()
    """Lines without which a proof is hollow."""
    why_needed: str = ""

    @staticmethod
    def of(program: Program, lines: frozenset[int], reached: frozenset[int], returns: bool) -> Coverage:
        suspicion = program.suspicion() if reached != lines else None
        needed, why_needed = suspicion or (frozenset[int](), "")
        return Coverage(
            lines=lines,
            reached=reached,
            returns=returns,
            may_only_raise=program.may_only_raise,
            needed=needed & lines,
            why_needed=why_needed,
        )

    @property
    def unreached(self) -> list[int]:
        return sorted(self.lines - self.reached)

    def joined(self, other: Coverage) -> Coverage:
        return evolve(self, reached=self.reached | other.reached, returns=self.returns or other.returns)

    def hollowness(self, by_induction: bool) -> str | None:
        """Why a proof would say nothing about the target's body, or `None` if it would say something.

        Induction covers paths that were never explored, so there it means nothing that none returned.
        """
        if self.lines and not self.reached:
            return "no path gets into the function's body: a decorator or modifier turns every one away"
        if missed := sorted(self.needed - self.reached):
            return f"no path reaches {lines_text(missed)}: {self.why_needed}"
        if self.returns or by_induction:
            return None
        if self.unreached:
            return f"every path raises or reverts, and none reaches {lines_text(self.unreached)}"
        return None if self.may_only_raise else "every path reverts"

    def to_json(self) -> dict[str, Any]:
        return {"lines": len(self.lines), "reached": len(self.reached), "unreached": self.unreached}


def lines_text(lines: list[int]) -> str:
    """Such as `lines 3, 4 and 9`."""
    shown = [str(line) for line in lines[:_LINES_SHOWN]]
    if len(lines) > _LINES_SHOWN:
        shown.append(f"{len(lines) - _LINES_SHOWN} more")
    return f"line {shown[0]}" if len(shown) == 1 else f"lines {', '.join(shown[:-1])} and {shown[-1]}"

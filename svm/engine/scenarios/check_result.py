"""The verdict on one function."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from attrs import evolve, field, frozen

from svm.engine.coverage import Coverage
from svm.engine.engine import Engine
from svm.engine.report import PathReport

if TYPE_CHECKING:
    from svm.engine.saved import SavedState

NO_FAILURE_UP_TO = "no failure for any input up to size"
NO_FAILURE_AFTER_UP_TO = "no failure after any sequence of calls up to length"
_NO_COVERAGE = Coverage(lines=frozenset(), reached=frozenset(), returns=False)


@frozen(kw_only=True)
class CheckResult:
    """Plain data, so that it can cross between processes."""

    target: str
    function: str
    verdict: Literal["failed", "verified", "unknown"]
    reason: str | None
    paths: int = 0
    cpu_seconds: float = 0.0
    failures: tuple[PathReport, ...] = ()
    """One for each place and kind."""
    possible_failures: tuple[PathReport, ...] = ()
    """Predicted, but approximate or not reproduced by the real run."""
    assumptions: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    proof: Literal["exhaustion", "induction"] | None = None
    covers_all_parts: bool = False
    """Whether the proof is of the whole function, even if some of its subtrees were given away."""
    checked_up_to: int | None = None
    """With `unknown`: no input up to this size fails. docs/search.md defines the size."""
    counts_calls: bool = False
    """Whether that size is the length of a sequence of calls before the target."""
    unchecked_model: str | None = None
    """Why it will claim nothing of all inputs, once its parts are joined."""
    coverage: Coverage | None = None
    guard: str | None = None
    """What guarded the process that imported the program, in a language whose code runs for real."""
    saved: tuple[SavedState, ...] = field(default=(), repr=False)
    """A state for each failure, if they were asked for."""
    stats: dict[str, float] = field(factory=dict)

    def to_json(self) -> dict[str, Any]:
        plain = ("target", "function", "verdict", "reason", "paths", "cpu_seconds", "proof", "guard")
        return {name: getattr(self, name) for name in plain} | {
            "failures": [failure.to_json() for failure in self.failures],
            "possible_failures": [failure.to_json() for failure in self.possible_failures],
            "assumptions": list(self.assumptions),
            "notes": list(self.notes),
            "checked_up_to": self.checked_up_to,
            "coverage": (self.coverage or _NO_COVERAGE).to_json(),
        }

    def unless_hollow(self) -> CheckResult:
        """The result on a whole function. A proof or a bound that says nothing about the body is dropped."""
        if self.coverage is None:
            return self
        if self.checked_up_to is not None:
            is_in_doubt = self.possible_failures or self.unchecked_model or not self.coverage.reached
            if self.verdict != "unknown" or is_in_doubt:
                return evolve(self, checked_up_to=None)
            bound = NO_FAILURE_AFTER_UP_TO if self.counts_calls else NO_FAILURE_UP_TO
            return evolve(self, reason=f"{self.reason}; {bound} {self.checked_up_to}")
        if self.verdict != "verified":
            return self
        reason = self.coverage.hollowness(by_induction=self.proof == "induction")
        reason = reason or (self.unchecked_model and f"no path fails, but {self.unchecked_model}")
        return self if reason is None else evolve(self, verdict="unknown", reason=reason, proof=None)


def statistics(engine: Engine) -> dict[str, float]:
    """Seconds in z3, and the questions that each stage of the solver chain answered."""
    return {"z3_seconds": engine.solver.z3.seconds, **engine.solver.answered}


def deployment_text(found: PathReport | None, is_ruled_out: bool, length: int | None) -> str:
    """What a search from deployment says of a failure that was found from any storage."""
    if found is not None:
        return f"reached by {'; '.join((*(found.setup or [found.call_text]), *found.outside))}"
    if is_ruled_out:
        return "no sequence of calls reaches it"
    if length is None:
        return "no sequence of calls was found to reach it, and none was ruled out"
    return f"no sequence of up to {length} calls reaches it"

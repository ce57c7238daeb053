"""Groups the reasons for `unknown`, and says what to do about each."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from svm.engine.scenarios.check_result import NO_FAILURE_AFTER_UP_TO, NO_FAILURE_UP_TO, CheckResult
from tui.cli.output import say

_SHOWN, _WIDTH = 8, 100
# What makes two reports of one cause differ is mostly its place.
_PARTICULARS = re.compile(
    r"^\S+:(\d+:)* | \(line \d+( of [^)]+)?\)| at line \d+.*|; (did you mean|please) .*"
)
_UNTYPED = "a parameter's type is not known"
_ADVICE = {
    _UNTYPED: "annotate it, run `symdb record -- python -m pytest`, or use --type or --like",
    r"budget|could not decide|did not finish": "raise --timeout, or narrow the inputs with --assume",
    r"^possible|^divergence": "run the call that its report shows, to see whether it matters",
    r"cannot import|No module named": "choose the project's environment with --python, or run `symdb record`",
    r"which symdb refuses|needs the outside world": "check the functions around that call, or give it a mock",
    r"depends on|present value": "the value was fixed at import; read it in the function to have it tried",
    r"no path (reaches|gets)|every path raises": "record the tests for real objects, or try --objects any",
    r"was tried|were tried|was run|only in real runs": "for a proof, narrow the type with --type",
    r"database was only a stand-in": "no failure was found; for a proof, check the code that has no query",
    r"not modelled": "real runs went on from there; for a proof, check the code around it by itself",
}
_OTHER_ADVICE = "check such a function alone to see the whole reason"


def say_reasons(results: Sequence[CheckResult]) -> None:
    unknown = (result.reason or "" for result in results if result.verdict == "unknown")
    causes = Counter(cause for reason in unknown for cause in dict.fromkeys(_causes(reason)))
    if causes:
        say()
        say("Commonest reasons for unknown:")
    for cause, number in causes.most_common(_SHOWN):
        say(f"{number:>6}  {cause if len(cause) <= _WIDTH else f'{cause[:_WIDTH]}...'}")
        advice = next((text for sign, text in _ADVICE.items() if re.search(sign, cause)), _OTHER_ADVICE)
        say(f"{'':>6}    to do: {advice}")


def _causes(reason: str) -> list[str]:
    if "--type" in reason:
        return [_UNTYPED]
    parts = _PARTICULARS.sub("", reason).split("; ")
    return [part for part in parts if not part.startswith((NO_FAILURE_UP_TO, NO_FAILURE_AFTER_UP_TO))]

"""The jobs that turn a real call into a state. They import the project, so they run in a worker."""

from __future__ import annotations

from typing import Any

from svm.batch.jobs import Channel
from svm.batch.single import in_worker
from svm.errors import InputError
from svm.languages.python.starting.calls import recorded_call, reported_calls
from svm.languages.python.starting.choosing import Start, start_on
from svm.loading import LANGUAGES, language_name
from svm.options import Options, Target

_SECONDS = 90.0


def start_on_report(report: dict[str, Any]) -> Start:
    """`report` is the recorder's, of a test's failure or of a crash."""
    return in_worker(report["title"], lambda _: start_on(reported_calls(report), Options()), _SECONDS)


def start_on_record(target: Target, number: int, options: Options) -> Start:
    if language_name(target) != LANGUAGES[".py"] or target.function is None:
        raise InputError(f"{target}: --recorded takes one Python function, as in shop.py::total")
    if options.args or options.types or options.like:
        raise InputError(
            "--recorded gives the arguments and their types, so it takes no --arg, --type or --like"
        )

    def work(channel: Channel) -> Start:
        try:
            return start_on([recorded_call(target, number)], options)
        except (AttributeError, LookupError, TypeError) as error:
            raise InputError(f"{target}: its record is damaged ({error!r}); record again") from None

    return in_worker(str(target), work, _SECONDS)

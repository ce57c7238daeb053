"""`json.loads` of text from outside gives an unknown document at once."""

from __future__ import annotations

from typing import Any

from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.outside_world import Outside


def _stand_ins(outside: Outside) -> None:
    import json

    @outside.models(json, "loads")
    def loads(s: Any, **options: Any) -> Any:
        is_plain = all(value is None for value in options.values())
        document = outside.as_document(s) if is_plain else None
        if document is None:
            return json.loads(s, **options)
        if not document:
            outside.note(
                "text from outside that is not JSON is wrong from its first character,"
                " and its error's `doc` is not read"
            )
            raise json.JSONDecodeError("Expecting value", "", 0)
        return document[0]


ADAPTER = Adapter(stand_ins=_stand_ins)

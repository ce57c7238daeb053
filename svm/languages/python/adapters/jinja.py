"""Jinja. Its compiler takes the VM seconds, so a template is left to real runs."""

from __future__ import annotations

from typing import Any

from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.outside_world import Outside


def _stand_ins(outside: Outside) -> None:
    import jinja2

    class Template:
        def render(self, *args: Any, **context: Any) -> str:
            return ""

        def __getattr__(self, name: str) -> Any:
            outside.decline("this use of a template")

    @outside.models(jinja2, "Template")
    @outside.models(jinja2.Environment, "from_string", "get_template", "select_template")
    def template(*args: Any, **options: Any) -> Template:
        outside.mark("a template is rendered only in real runs")
        return Template()


ADAPTER = Adapter(stand_ins=_stand_ins)

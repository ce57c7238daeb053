"""Inputs that one of an adapter's functions makes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from svm.languages.python.inputs.objects import Constructed, Member
from svm.languages.python.values.instances import Instance
from svm.languages.python.values.shapes import Place, Shape
from svm.languages.python.values.views import View


class Made(Constructed):
    """An object of a library's class. The maker takes the place of its constructor."""

    def __init__(
        self, cls: type, maker: Any, members: Callable[[], list[Member]], specimen: Callable[[Shape], Any]
    ) -> None:
        super().__init__(cls, members, specimen)
        self.cls, self.is_transparent = maker, False

    def example(self, view: View, place: Place) -> Any:
        made = super().example(view, place)
        defaults = {member.name: member.default for member in self.members}
        return Instance(
            self.cls, made.args, {name: each for name, each in made.kwargs.items() if each != defaults[name]}
        )

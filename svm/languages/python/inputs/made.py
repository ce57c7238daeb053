"""Inputs that one of an adapter's functions makes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from svm.languages.python.inputs.objects import Constructed, Member
from svm.languages.python.values.instances import Instance
from svm.languages.python.values.running_program import python_of
from svm.languages.python.values.shapes import Place, Shape
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms.term import Value


class Made(Constructed):
    """An object of a library's class. The maker takes the place of its constructor."""

    def __init__(
        self, cls: type, maker: Any, members: Callable[[], list[Member]], specimen: Callable[[Shape], Any]
    ) -> None:
        super().__init__(cls, members, specimen)
        self.cls, self.is_transparent = maker, False

    def create(self, svm: SVM, place: Place) -> Value:
        python_of(svm).outside.note_maker(self.cls)
        return super().create(svm, place)

    def example(self, view: View, place: Place) -> Any:
        made = super().example(view, place)
        defaults = {member.name: member.default for member in self.members}
        return Instance(
            self.cls, made.args, {name: each for name, each in made.kwargs.items() if each != defaults[name]}
        )

"""`uuid`: an input is any UUID, each new identifier is unknown, and none repeats."""

from __future__ import annotations

from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.outside_world import Outside
from svm.languages.python.inputs.basic import Between
from svm.languages.python.inputs.objects import Constructed, Member
from svm.languages.python.inputs.subclasses import Types
from svm.languages.python.values.shapes import Shape


def _stand_ins(outside: Outside) -> None:
    import uuid

    # The version and the variant take six bits, and the other bits are split around them.
    high, middle, low = range(2**48), range(2**12), range(2**62)
    made: list[int] = []

    @outside.stands_in(uuid, "uuid4")
    def new_identifier() -> uuid.UUID:
        name = outside.turn("new UUID")
        number = (4 << 76) + (2 << 62)
        for part, bits, factor in (("start", high, 2**80), ("middle", middle, 2**64), ("end", low, 1)):
            number += outside.answer(f"{name}'s {part}", bits, len(made)) * factor
        outside.assume(number not in made)
        made.append(number)
        return uuid.UUID(int=number)


def _shape(types: Types, cls: type) -> Shape | None:
    if (cls.__module__, cls.__name__) != ("uuid", "UUID"):
        return None
    types.notes["a UUID input's is_safe is unknown"] = None
    number = Member("int", Between(0, 2**128 - 1))
    return Constructed(cls, lambda: [number], lambda shape: None)


ADAPTER = Adapter(
    stand_ins=_stand_ins,
    tells_effects=True,
    shape=_shape,
    assumption="uuid4 gives any UUID of that version, but never one twice",
)

"""Alembic's operations, which work only while it runs a migration."""

from __future__ import annotations

from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.outside_world import Outside


def _stand_ins(outside: Outside) -> None:
    from alembic import op

    changes = ("add_", "alter_", "bulk_", "create_", "drop_", "execute", "rename_")
    outside.stands_in(op, *(name for name in vars(op) if name.startswith(changes)))(
        lambda *args, **options: None
    )
    outside.stands_in(op, "f")(lambda name: name)

    @outside.stands_in(op, "get_bind", "get_context", "batch_alter_table")
    def connection(*args: object, **options: object) -> None:
        outside.decline("a migration's connection")


ADAPTER = Adapter(
    stand_ins=_stand_ins,
    stands_for_a_database=True,
    assumption="each operation of a migration succeeds",
    is_usual=lambda error, frame: type(error) is NameError and "proxy object" in str(error),
)

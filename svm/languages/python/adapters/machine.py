"""Small facts about the machine, each of which is any value of its type."""

from __future__ import annotations

from typing import Any

from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.outside_world import Outside


def _stand_ins(outside: Outside) -> None:
    import operator
    import os
    import pwd
    import sys

    facts = {
        ("os", "getpid"): ("the process's id", range(1, 2**22)),
        ("os", "getuid"): ("the user's id", range(2**32)),
        ("os", "geteuid"): ("the effective user's id", range(2**32)),
        ("os", "cpu_count"): ("the number of processors", range(1, 2**12)),
        ("socket", "gethostname"): ("the machine's name", outside.TEXT),
        ("platform", "node"): ("the machine's name", outside.TEXT),
        ("getpass", "getuser"): ("the user's name", outside.TEXT),
    }

    def stand_in_for(question: str, kind: Any) -> Any:
        def fact() -> Any:
            value = outside.answer(question, kind)
            outside.assume(value != "")
            return value

        return fact

    for (module, name), (question, kind) in facts.items():
        if module in sys.modules:
            outside.stands_in(sys.modules[module], name)(stand_in_for(question, kind))

    @outside.core("the user's account", pwd.struct_passwd, "", plausible="pw_name pw_dir")
    class Account:
        """The user's entry in the password database, which gives the home folder if HOME is unset."""

        pw_name = property(lambda self: stand_in_for("the user's name", outside.TEXT)())
        pw_dir = "/home/user"

        def __getattr__(self, name: str) -> Any:
            outside.decline("this part of the user's account")

        def __getitem__(self, index: int) -> Any:
            return self.pw_name if index == 0 else self.pw_dir if index == 5 else self.pw_other

    @outside.stands_in(pwd, "getpwuid")
    def account(uid: int, /) -> Account:
        if uid != os.getuid():
            outside.decline("another user's account")
        outside.mark("the user's account was tried with one home folder only")
        return Account()

    @outside.stands_in(os, "urandom")
    def random_bytes(size: int, /) -> bytes:
        size = operator.index(size)
        if not 0 <= size <= 1024:
            outside.decline("so many random bytes")
        data: bytes = outside.answer(outside.turn("result of os.urandom"), bytes)
        outside.assume(len(data) == size)
        return data


ADAPTER = Adapter(
    stand_ins=_stand_ins,
    tells_effects=True,
    assumption=(
        "the machine's name, the user, the process and random bytes are any that could be,"
        " and the user's name and the number of processors are known, and stay the same"
    ),
)

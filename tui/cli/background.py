"""Runs a command for the debugger: at the lowest priority, and for no longer than the debugger lives.

The arguments are a temporary folder of the debugger's, and then the command line. Only the debugger holds
the other end of the standard input. It ends this process itself, so that pipe closes only if it was killed.
"""

from __future__ import annotations

import os
import select
import signal
import sys
from typing import NoReturn

from svm.batch.lifeline import die_when_closed
from svm.confinement import folder as private
from tui.cli.main import main

_LOWEST_PRIORITY = 19


def run(folder: str, arguments: list[str]) -> NoReturn:
    def leave(*_: object) -> None:
        private.remove(folder)
        os._exit(1)

    die_when_closed(0)
    signal.signal(signal.SIGIO, leave)
    if select.select([0], [], [], 0)[0]:  # The pipe closed before anything listened.
        leave()
    os.nice(_LOWEST_PRIORITY)
    main(arguments)


if __name__ == "__main__":
    run(sys.argv[1], sys.argv[2:])

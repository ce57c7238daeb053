"""A project's functions and saved states, with what the check has found so far."""

from __future__ import annotations

import os
import tempfile
import threading
from collections import deque
from collections.abc import Iterable, Sequence

from svm.confinement import folder as private
from svm.options import Target
from tui.screen.survey import disk
from tui.screen.survey.check_run import CheckRun, Event
from tui.screen.survey.entries import VERDICTS, Entry, Status, of_result, of_state, outdated

_LEFT_OUT = "The settings in [tool.symdb] leave it out of the check."


class Survey:
    """Only `close` waits for anything, and only it may be called from another thread.

    The check starts once `look_for_edits` has stamped the files. After any edit it starts again, and
    every verdict is stale until then, since a function may call what was edited.
    """

    def __init__(self, targets: Sequence[str], functions: Iterable[Target], flags: Sequence[str]) -> None:
        self._targets, self._flags = targets, flags
        self.functions = {str(target): Entry(target) for target in functions}
        self.states: list[Entry] = []
        self.trouble = ""
        """Why the check stopped before its end."""
        self.query, self.selected, self.top = "", "", 0
        """Where the user left the list."""
        self.run: CheckRun | None = None
        self._planned: set[str] = set()
        self._pending: deque[str] | None = None
        """What the running check has still to report, in order, once it has said so."""
        self._stamps: disk.Stamps | None = None
        self._folder: str | None = None
        self._closing = threading.Lock()
        self._is_closed = False
        self._folders = [target for target in targets if os.path.isdir(target)]
        locations = {entry.target.location for entry in self.functions.values()}
        self._stamping = disk.Errand(lambda: disk.stamps(self._folders, locations))
        self._finding_states = disk.Errand(lambda: disk.saved_states(self._folders, locations))

    @property
    def has_started(self) -> bool:
        return self._stamps is not None

    @property
    def is_loading(self) -> bool:
        """Whether the check has yet to reach its first function."""
        return self._pending is None and not self.trouble

    def lists(self, location: str) -> bool:
        """Whether this file or module is in the list, however its path is spelled."""
        listed = {entry.target.location for entry in self.functions.values()}
        return disk.real_file(location) in map(disk.real_file, listed)

    def look_for_edits(self) -> None:
        self._stamping.start()

    def look_for_states(self) -> None:
        self._finding_states.start()

    def catch_up(self) -> bool:
        """Take in what the check and the threads have found, and say whether there was anything."""
        events = list(self.run.events()) if self.run else []
        for event in events:
            self._take(event)
        if events and self._pending:
            self._mark(self._pending[0], "checking")
        states = self._finding_states.take()
        if states is not None:
            self.states = list(map(of_state, states))
        before, stamps = self._stamps, self._stamping.take()
        if stamps is None or stamps == before:
            return bool(events) or states is not None
        self._stamps = stamps
        edited = sorted({file for file, _ in before.items() ^ stamps.items()}) if before else []
        self.check_again(f"{edited[0]} has changed" if edited else "The files have changed", edited)
        return True

    def check_again(self, why: str, edited: Sequence[str] = ()) -> None:
        arguments = [*self._flags, *self._targets_in_order(edited)]
        for key, entry in self.functions.items():
            if entry.status in VERDICTS:
                self.functions[key] = outdated(entry, why)
            else:
                self._mark(key, "waiting")
        self._pending, self.trouble = None, ""
        with self._closing:
            if self._is_closed:
                return
            if self.run:
                self.run.kill()
                self.run = None
            try:
                self._folder = self._folder or tempfile.mkdtemp(prefix="symdb-")
                self.run = CheckRun(arguments, self._folder)
            except OSError as error:
                self._stop(f"it could not start: {error.strerror}")

    def close(self) -> None:
        with self._closing:
            self._is_closed = True
            if self.run:
                self.run.kill()
                self.run.process.wait()
            if self._folder:
                private.remove(self._folder)

    def _targets_in_order(self, edited: Sequence[str]) -> list[str]:
        """In folders, a later check begins with the edited files, and then those that were not reached."""
        if not self._planned or len(self._folders) < len(self._targets):
            return ["--", *self._targets]
        behind = [each.target.location for each in self.functions.values() if each.status not in VERDICTS]
        first = filter(os.path.isfile, dict.fromkeys([*edited, *behind]))
        return ["--force-exclude", "--", *first, *self._targets]

    def _take(self, event: Event) -> None:
        if event["event"] == "plan":
            self._plan(event["targets"])
        elif event["event"] == "result":
            self.functions[event["target"]] = of_result(event)
            self._settle(event["target"])
        elif event["event"] == "skipped":
            file, reason = event["file"], event["reason"]
            finding = reason.removeprefix(file).lstrip(": ")
            self.functions[file] = Entry(Target(file), "skipped", finding, reason=(reason,))
            self._planned.add(file)
            self._settle(file)
            for key, entry in self.functions.items():
                if entry.target.location == file and entry.status == "unchecked":
                    self._mark(key, "unchecked", reason)
        elif event["event"] == "exit" and (self._pending is None or self._pending):
            self._stop(event["reason"])

    def _plan(self, targets: list[str]) -> None:
        """What the last check had and this one has not, an edit has removed."""
        earlier, self._planned, self._pending = self._planned, set(targets), deque(targets)
        for key in self.functions.keys() - self._planned:
            if key in earlier:
                del self.functions[key]
            else:
                self._mark(key, "unchecked", _LEFT_OUT)
        for key in targets:
            if key not in self.functions:
                self.functions[key] = Entry(Target.parse(key))

    def _settle(self, key: str) -> None:
        if self._pending and key in self._pending:
            self._pending.remove(key)

    def _stop(self, reason: str) -> None:
        self._pending, self.trouble = None, reason
        for key, entry in self.functions.items():
            if entry.status in ("waiting", "checking"):
                self._mark(key, "unchecked", f"The check stopped: {reason}")

    def _mark(self, key: str, status: Status, reason: str = "") -> None:
        """Say where a function that has no verdict stands."""
        entry = self.functions.get(key)
        if entry and entry.status in ("waiting", "checking", "unchecked"):
            self.functions[key] = Entry(entry.target, status, reason=(reason,))

"""Commands that list, read or write files."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Callable
from pathlib import Path

from svm import loading
from svm.batch.targets import program_files, require_present
from svm.debugger import commands
from svm.debugger.idle_work import shrink_example
from svm.debugger.labels import plural
from svm.debugger.saving import saved_state
from svm.debugger.session import Session, handlers
from svm.debugger.timeline import END, Point
from svm.debugger.views import Answer, Item
from svm.engine.report import has_witness
from svm.errors import InputError
from svm.exporting import text_of_one_test
from svm.files import STATE_SUFFIX, Write
from svm.machine.program import Program
from svm.options import Target

_PROJECT_MARKS = ("pyproject.toml", "setup.py", "foundry.toml", ".git")


def functions(location: str, attend: Callable[[], None]) -> Answer:
    """List functions. In a folder, a file that cannot be read is passed over, unless that leaves none."""
    target = Target.parse(location)
    require_present(target.location)
    files = map(Target, program_files(target.location)) if os.path.isdir(target.location) else [target]
    found, refusals = [], []
    for file in files:
        attend()
        try:
            found += loading.functions(file)
        except InputError as error:
            refusals.append(error)
    if refusals and not found:
        raise refusals[0]
    items = tuple(Item(each.function or each.location, each.location, value=str(each)) for each in found)
    skipped = f"; {plural(len(refusals), 'file')} could not be read" if refusals else ""
    return Answer(plural(len(items), "function") + skipped, items)


def of_project(program: Program) -> list[str]:
    """The source files of the target's project, spelt as the program spells its own."""
    own = program.function.span.file
    folder = Path(own).resolve().parent
    marked = (
        each for each in (folder, *folder.parents) if any((each / name).exists() for name in _PROJECT_MARKS)
    )
    root = next(marked, folder)
    spelt = os.path.abspath if os.path.isabs(own) else os.path.relpath
    found = (spelt(file) for file in program_files(str(root)) if file.endswith(Path(own).suffix))
    return sorted({own, *(file for file in found if os.path.realpath(file) != os.path.realpath(own))})


def browse(folder: str) -> Answer:
    """List a folder's state files and then its folders."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except (OSError, ValueError) as error:
        raise InputError(f"{folder}: {getattr(error, 'strerror', None) or error}") from None
    visible = [entry for entry in entries if not entry.name.startswith((".", "__pycache__"))]
    states = [
        each.name for each in visible if each.name.lower().endswith(STATE_SUFFIX) and os.path.isfile(each)
    ]
    folders = [*(each.name for each in visible if os.path.isdir(each)), ".."]
    items = [Item(name, value=os.path.normpath(os.path.join(folder, name))) for name in states]
    items += [Item(f"{name}/", value=os.path.normpath(os.path.join(folder, name)) + "/") for name in folders]
    return Answer(os.path.abspath(folder), tuple(items))


def preview(path: str) -> Answer:
    from serialization import state_file, state_text

    return Answer(os.path.basename(path), text="\n".join(state_text.describe(state_file.load(path))))


def _free_name(session: Session, point: Point, folder: str) -> str:
    function = re.sub(r"[^\w.]+", "-", session.program.target.function or "main").strip("-.")[:50]
    what = point.node.status if point.offset == END and not point.node.sides else "open"
    names = (f"{function}.{number}-{what}{STATE_SUFFIX}" for number in itertools.count())
    return next(path for name in names if not os.path.lexists(path := os.path.join(folder, name)))


@handlers.of(commands.suggest_path)
def suggest_path(session: Session) -> Answer:
    if not has_witness(session.state):
        raise InputError("no known input reaches this state, so it cannot be saved")
    return Answer("A free name", text=_free_name(session, session.cursor, ""))


def _save(
    session: Session,
    point: Point,
    path: str,
    note: str,
    *,
    overwrite: bool = False,
    makes_folder: bool = False,
) -> None:
    from serialization import state_file

    text = state_file.text_for(path, saved_state(session, point, note))
    session.write(Write(path, text, overwrite, makes_folder))
    if point in session.bookmarks:
        session.bookmarks[point].note, session.bookmarks[point].saved = note, True


@handlers.of(commands.copy_test)
def copy_test(session: Session) -> Answer:
    if not has_witness(session.state):
        raise InputError("no known input reaches this state")
    if session.edited():
        raise InputError("the source has changed; reload it first")
    shrink_example(session)
    witness = session.program.witness(session.state, session.findings().model)
    return Answer("The call as a test", text=text_of_one_test(session.program, witness, os.getcwd()))


@handlers.of(commands.save)
def save(session: Session, path: str, note: str = "", overwrite: bool = False) -> Answer:
    if not path.strip():
        raise InputError("name a file to save to")
    _save(session, session.cursor, path, note, overwrite=overwrite)
    return Answer(f"Saved {path}")


@handlers.of(commands.save_bookmarks)
def save_bookmarks(session: Session, folder: str) -> Answer:
    unsaved = [(point, bookmark) for point, bookmark in session.bookmarks.items() if not bookmark.saved]
    if not unsaved:
        return Answer("Every bookmark is saved already" if session.bookmarks else "No bookmarks")
    for point, bookmark in unsaved:
        _save(session, point, _free_name(session, point, folder), bookmark.note, makes_folder=True)
    return Answer(f"Saved {plural(len(unsaved), 'bookmark')} in {folder}")

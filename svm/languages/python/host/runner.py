"""The concrete runner: CPython runs a witness in a child process, from freshly imported state."""

from __future__ import annotations

import dis
import functools
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from types import CodeType, FrameType, TracebackType
from typing import Any, Literal

from attrs import frozen

from svm.confinement import process
from svm.languages.python.host.child import ChildRefused, ChildStopped, in_child
from svm.languages.python.host.definitions import OWN_FOLDER
from svm.languages.python.host.draws import replaying
from svm.languages.python.host.graph import is_small
from svm.languages.python.host.importer import Loaded
from svm.languages.python.host.intercepting import FORWARDING_FILE
from svm.languages.python.host.outside_script import WORLD, Opening, definition, opening_of
from svm.languages.python.host.outside_world import Outside
from svm.languages.python.host.rendering import STAND_INS, Names, Renderer, Unwritable
from svm.languages.python.host.staging import Ruling
from svm.languages.python.host.witness import call_text, renderer_for
from svm.machine.program import ConcreteRun, Witness
from svm.options import FIRST_EDITION, Options

RUN_SECONDS = 2.0
_STAND_INS_FILE = "<stand-ins>"
_MAX_TEXT = 100_000
_RECURSION_LIMIT = 1000
_OUR_FILES = ("<call>", FORWARDING_FILE, OWN_FOLDER)
_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>")
# CPython's words for the limits that every report says it ignores: digits, memory and a machine word.
_IGNORED_LIMIT = re.compile(
    r"Exceeds the limit|index-sized integer|too large to convert to C (?!int)|too many (digits|items)"
    r"|is too long|too many decimal digits"
)


@frozen
class Script:
    """Statements that bind each input to a variable, and the call on those variables."""

    setup: str
    call: str
    variables: dict[str, str]
    draws: list[tuple[str, str]]
    is_small: bool
    """Whether the inputs are so small that overflowing the stack on them is a failure."""
    opening: Opening


class Observer:
    """Watches a run from inside its process. What `details` gives becomes `ConcreteRun.details`."""

    outside: Outside | None = None
    """What stands in for the outside world in the run, if anything does."""

    def prepare(self) -> None:
        """Runs just before the inputs are built."""

    def around(self) -> AbstractContextManager[None]:
        """It is in force from then until the call has ended."""
        return nullcontext()

    @contextmanager
    def watching(self, inputs: dict[str, Any]) -> Iterator[None]:
        yield

    def finish(self, result: Any) -> Any:
        """Gets the result while the run's outside world is still in place."""
        return result

    def details(self, result: Any, error: BaseException | None) -> Any:
        return None


def classify(loaded: Loaded, cls: type, deliberate: bool, options: Options) -> Literal["raised", "failed"]:
    """How an escaping exception ends a path. The option that names the nearest class decides."""
    stage = loaded.stage
    deliberate = issubclass(cls, stage.declared) or (deliberate and not stage.declares_all)
    adapters = () if options.edition == FIRST_EDITION else loaded.world.adapters.values()
    for base in cls.__mro__:
        full_name = f"{base.__module__}.{base.__qualname__}"
        names = {base.__name__, base.__qualname__, full_name}
        deliberate = deliberate or any(full_name in adapter.usual for adapter in adapters)
        if not names.isdisjoint(options.fail_on):
            return "failed"
        if not names.isdisjoint(options.allow):
            return "raised"
    return "raised" if deliberate and not issubclass(cls, AssertionError) else "failed"


def run(loaded: Loaded, witness: Witness, options: Options, observer: Observer | None = None) -> ConcreteRun:
    """Runs a witness in a child process, and says how the call ended."""
    try:
        script = script_of(loaded, witness.graph)
    except (Unwritable, RecursionError) as error:
        return ConcreteRun("cut", "unsupported", f"the inputs cannot be built for a real run: {error}")

    def job(refusals: list[str]) -> ConcreteRun:
        with loaded.world.active():
            outcome = execute(loaded, script, options, observer or Observer())
        if refusals:
            message = f"the real run tried to {refusals[0]}, which symdb refuses"
            return ConcreteRun("cut", "unsupported", message, outcome.file, outcome.line)
        return outcome

    try:
        return ConcreteRun(*in_child(job, RUN_SECONDS))
    except ChildStopped as stop:
        kind = "unsupported" if isinstance(stop, ChildRefused) else "limit"
        return ConcreteRun("cut", kind, f"the real run {stop}")


def script_of(loaded: Loaded, graph: dict[str, Any]) -> Script:
    renderer = renderer_for(graph, Names(loaded))
    variables = {name: renderer.bind(node, name) for name, node in graph["inputs"].items()}
    # These are worked out before the inputs, so each gets a text that needs no statement.
    draws = [
        (
            draw["source"],
            Renderer(graph["objects"], [draw["value"]], renderer.names, inline=True).expression(
                draw["value"]
            ),
        )
        for draw in graph.get("draws", ())
    ]
    call = call_text(graph, renderer.names, variables.__getitem__)
    opening = opening_of(graph, renderer.names)
    return Script("\n".join(renderer.statements), call, variables, draws, is_small(graph), opening)


def execute(loaded: Loaded, script: Script, options: Options, observer: Observer) -> ConcreteRun:
    """Runs a script in this process, which must be a guarded child."""
    scope = dict(vars(loaded.module))
    draws = [(source, eval(text, scope)) for source, text in script.draws]
    call = compile(script.call, "<call>", "eval")
    for adapter in loaded.world.adapters.values() if options.edition != FIRST_EDITION else ():
        if adapter.before_a_real_run is not None:
            adapter.before_a_real_run()
    set_limits(options)
    result = error = None
    with replaying(draws, list(loaded.world.modules.values()) or [loaded.module]), ExitStack() as outside:
        try:
            _enter(script.opening, scope, outside)
            outside.enter_context(loaded.stage.run())
            observer.prepare()
            outside.enter_context(observer.around())
            exec(script.setup, scope)
        except (Exception, Ruling) as failure:
            message = f"building the inputs raised {type(failure).__name__}: {safely(str, failure)}"
            return ConcreteRun("cut", "unsupported", message)
        observer.outside = scope[STAND_INS] if script.opening.adapters else None
        with observer.watching({name: scope[variable] for name, variable in script.variables.items()}):
            try:
                with loaded.stage.call():
                    try:
                        if options.max_call_depth is not None:
                            sys.setprofile(_depth_limit(options.max_call_depth))
                        result = observer.finish(eval(call, scope))
                    finally:
                        sys.setprofile(None)
            except MemoryError:
                raise
            except BaseException as thrown:
                error = thrown
    sys.set_int_max_str_digits(0)
    details = observer.details(result, error)
    if error is None:
        return ConcreteRun("returned", result=safely(repr, result), details=details)
    run = escaped(loaded, error, options, script.is_small)._replace(details=details)
    if _is_about_a_stand_in(error, script.opening):
        return run._replace(ending="cut", kind="unsupported", message=f"a stand-in fell short: {run.message}")
    if isinstance(error, SystemExit) and script.opening.contexts and run.ending == "failed":
        # Exiting is how a program that deals with the outside world says what it found there.
        return run._replace(ending=classify(loaded, type(error), True, options))
    return run


def _is_about_a_stand_in(error: BaseException, opening: Opening) -> bool:
    """Whether the error says that a stand-in's object lacks something, which the real one may have."""
    if type(error) not in (TypeError, AttributeError) or not opening.adapters:
        return False
    # A response extends the real class, so what it lacks, that lacks too.
    names = set(re.findall(r"^ *class (\w+)", definition(opening.adapters), re.MULTILINE)) - {"Response"}
    message = safely(str, error)
    is_about_a_call = message.startswith(f"{WORLD}.<locals>.")
    return is_about_a_call or not names.isdisjoint(re.findall(r"'(\w+)'", message))


def _enter(opening: Opening, scope: dict[str, Any], outside: ExitStack) -> None:
    if opening.adapters:
        exec(_compiled(definition(opening.adapters, scope)), scope)
    if opening.contexts:
        exec("\n".join(opening.statements), scope)
    for context in opening.contexts:
        scope[STAND_INS] = outside.enter_context(eval(context, scope))


@functools.cache
def _compiled(stand_ins: str) -> CodeType:
    return compile(stand_ins, _STAND_INS_FILE, "exec")


def set_limits(options: Options) -> None:
    """Give a call from the caller's frame the limits that it would have in a fresh interpreter."""
    depth = sum(1 for _ in traceback.walk_stack(sys._getframe(1)))
    sys.setrecursionlimit(depth + _RECURSION_LIMIT + (options.max_call_depth or 0))
    sys.set_int_max_str_digits(sys.int_info.default_max_str_digits)


def within_limits(run: ConcreteRun) -> ConcreteRun:
    """The run, or a cut if it met a limit that verdicts ignore."""
    is_ignored = run.kind in ("OverflowError", "ValueError") and _IGNORED_LIMIT.search(run.message)
    return ConcreteRun("cut", "limit", run.message) if is_ignored else run


def escaped(loaded: Loaded, error: BaseException, options: Options, has_small_inputs: bool) -> ConcreteRun:
    """How a run ended that this exception left."""
    entries: list[TracebackType] = []
    entry = error.__traceback__
    while entry is not None:
        entries.append(entry)
        entry = entry.tb_next
    own = [entry for entry in entries if loaded.owns(entry.tb_frame.f_code.co_filename)]
    file, line = "", 0
    if own:
        frame = own[-1].tb_frame
        file, line = frame.f_code.co_filename, own[-1].tb_lineno or 0
        file = frame.f_globals.get("__file__", file) if file.startswith("<") else file
    if isinstance(error, Ruling):
        return error.run if error.run.file else error.run._replace(file=file, line=line)
    met_the_limit = isinstance(error, RecursionError) and not _is_raise(entries[-1])
    if met_the_limit and options.max_call_depth is None and not has_small_inputs:
        return ConcreteRun("cut", "depth", "the real run met Python's recursion limit", file, line)
    message = safely(str, error)
    if isinstance(error, PermissionError) and process.refuses_unseen():
        return ConcreteRun(
            "cut", "unsupported", f"the real run may have met the guard: {message}", file, line
        )
    if type(error).__qualname__.endswith(Outside.Unanswered.__qualname__):
        return ConcreteRun(
            "cut", "unsupported", f"the real run needs the outside world: {message}", file, line
        )
    misused = type(error) is TypeError and message.endswith("must derive from BaseException")
    deliberate = bool(own) and own[-1] is entries[-1] and _is_raise(own[-1]) and not misused
    ending = classify(
        loaded, type(error), deliberate or _is_from_outside(loaded, error, entries, options), options
    )
    is_raised_elsewhere = bool(own) and own[-1] is not entries[-1]
    is_foreign = type(error).__module__.partition(".")[0] not in ("builtins", loaded.package)
    is_from_a_library = (is_raised_elsewhere or is_foreign) and not isinstance(error, AssertionError)
    return ConcreteRun(ending, type(error).__name__, message, file, line, is_from_a_library=is_from_a_library)


def _is_from_outside(
    loaded: Loaded, error: BaseException, entries: list[TracebackType], options: Options
) -> bool:
    """Whether the error is one of the outside world's usual ones, though its class does not say so."""
    if not entries or options.edition == FIRST_EDITION:
        return False
    frame = entries[-1].tb_frame
    if frame.f_code.co_filename == _STAND_INS_FILE:
        return frame.f_code.co_name == Outside.throw.__name__
    return any(each.is_usual and each.is_usual(error, frame) for each in loaded.world.adapters.values())


def _is_raise(entry: TracebackType) -> bool:
    code = entry.tb_frame.f_code.co_code
    return code[entry.tb_lasti] == dis.opmap["RAISE_VARARGS"] and code[entry.tb_lasti + 1] > 0


def _depth_limit(limit: int) -> Callable[[FrameType, str, Any], None]:
    active = 0

    def count(frame: FrameType, event: str, _: Any) -> None:
        nonlocal active
        code = frame.f_code
        is_ours = code.co_filename.startswith(_OUR_FILES)
        if event in ("call", "return") and not is_ours and code.co_name not in _COMPREHENSIONS:
            active += 1 if event == "call" else -1
            if active > limit:
                raise RecursionError("maximum recursion depth exceeded")

    return count


def safely(show: Callable[[Any], str], value: Any) -> str:
    try:
        text = show(value)
    except Exception as error:
        return f"<{type(value).__name__} whose {show.__name__}() raises {type(error).__name__}>"
    return text if len(text) <= _MAX_TEXT else text[:_MAX_TEXT] + "…"

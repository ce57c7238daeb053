"""The analysed project's own module table, so that its names cannot collide with ours."""

from __future__ import annotations

import functools
import importlib
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.machinery import FrozenImporter, ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from types import CodeType, ModuleType
from typing import TypeVar

from svm.confinement import folder, process
from svm.environments import Environment
from svm.languages.python.host.adapting import Adapter, adapter_files, adapter_named
from svm.languages.python.host.files import is_library, library_folders, read_source, source_text, stamp
from svm.languages.python.host.guard import Analysed, Refused, guarded, tell_refusals_to
from svm.languages.python.host.isolation import (
    databases_in_memory,
    log_files_discarded,
    new_folders_skipped,
    settings_kept,
    silenced,
    time_limit,
    variables_set,
)
from svm.languages.python.host.libraries import is_standard, libraries_of, recall_lent_modules
from svm.languages.python.host.origins.tracing import Origins
from svm.languages.python.host.setups import Setup
from svm.languages.python.host.snapshots import Snapshot
from svm.starting import HOME, PACKAGES
from symdb_recorder.secrets import replacements

T = TypeVar("T")

IMPORT_SECONDS = 15.0
_NO_SETUP = Setup()

# The rest of the standard library cannot work without these, so a project's file never replaces one.
_ESSENTIAL = frozenset(
    {
        "abc",
        "builtins",
        "codecs",
        "collections",
        "contextlib",
        "copy",
        "copyreg",
        "dataclasses",
        "encodings",
        "enum",
        "functools",
        "importlib",
        "inspect",
        "io",
        "keyword",
        "operator",
        "os",
        "re",
        "reprlib",
        "stat",
        "sys",
        "threading",
        "token",
        "tokenize",
        "types",
        "typing",
        "warnings",
        "weakref",
        "__main__",
    }
)


class _Loader(SourceFileLoader, Analysed):  # type: ignore[misc]
    """Reads source as people save it, and neither reads nor writes bytecode."""

    def __init__(self, fullname: str, path: str, origins: Origins) -> None:
        super().__init__(fullname, path)
        self._origins = origins

    def exec_module(self, module: ModuleType) -> None:
        code = self.get_code(self.name)
        with self._origins.watching(module, self.path):
            exec(code, vars(module))

    def get_source(self, fullname: str) -> str:
        return read_source(self.path)

    def get_code(self, fullname: str) -> CodeType:
        return compile(read_source(self.path), self.path, "exec", dont_inherit=True, optimize=0)


class World:
    """The modules of one project. Installed libraries come from `environment`, or else are this process's.

    The project's modules are in `sys.modules`, and its roots in `sys.path`, only inside `active`. There they
    hide our modules of the same names, so all host code of the project must run inside it.
    """

    def __init__(
        self, roots: tuple[str, ...], environment: Environment | None = None, setup: Setup = _NO_SETUP
    ) -> None:
        library_folders()  # Finding the folders imports modules, which must not come back to `find_spec`.
        self.roots, self.setup = roots, setup
        added = {name: value for name, value in setup.environment if name not in os.environ}
        self._variables = added | replacements(os.environ)
        """What the set-up adds to the environment, and harmless values for what may be secrets."""
        self.modules: dict[str, ModuleType] = {}
        self.files: dict[str, str] = {}
        """Modules that must come from a given file, which the usual search might not find."""
        self.fatal_warnings: set[type[Warning] | tuple[type[Warning], ...]] = set()
        """The categories for which an import added an "error" filter, though filters are not kept."""
        self._libraries = libraries_of(environment) if environment else None
        named = [*setup.paths, *_named_folders()]
        self.folders = tuple(dict.fromkeys((*roots, *named)))
        """The roots, the set-up's paths and PYTHONPATH, which are searched before the libraries."""
        self._path: list[str] | None = None
        self._stamps: dict[str, tuple[int, int] | None] = {}
        self._own = {name for root in roots for name in _importable_names(root)}
        self._own |= {
            name for place in named for name in _importable_names(place) if not _is_from(name, place)
        }
        self._own = {name for name in self._own if not _is_irreplaceable(name)}
        self._is_active = False
        self._texts: dict[str, str] = {}
        self.disturbance: str | None = None
        """What an import inside a function has changed for all paths, though only some of them run it."""
        self.imported: set[str] = set()
        """The modules that the project's top-level code names in an import, or is seen to bring in."""
        self._is_on_a_path = False
        self.origins = Origins(self.text_of, self.folders)
        self.adapters: dict[str, Adapter] = {}
        """By name: those of the libraries that the project has been seen to import."""
        self.makers: dict[str, Callable[..., object]] = {}
        """By name: the adapters' functions that make inputs."""
        self._started: set[str] = set()

    def start_libraries(self) -> bool:
        """Run the `start` of each adapter whose library is newly imported. Gives whether there was one."""
        self.load_adapters()
        new = {
            name: each.start
            for name, each in self.adapters.items()
            if each.start and name not in self._started
        }
        self._started.update(new)
        for start in new.values():
            self._import(functools.partial(start, self.folders))
        self.load_adapters()
        return bool(new)

    def load_adapters(self) -> None:
        """Call this outside `active`, since it imports modules of ours."""
        listed = adapter_files().items()
        names = [name for library, names in listed if self.module(library) is not None for name in names]
        self.adapters = {name: adapter_named(name) for name in names} | self.adapters

    def text_of(self, file: str) -> str:
        """A file's text as it was first read, since its module keeps the code that was imported."""
        if file.startswith("<"):
            return source_text(file)
        if file not in self._texts:
            self._texts[file] = source_text(file)
        return self._texts[file]

    def is_stale(self) -> bool:
        """Whether a file has changed since it was imported, or the modules are not as that left them."""
        return self.disturbance is not None or any(
            stamp(file) != known for file, known in self._stamps.items()
        )

    def module(self, name: str) -> ModuleType | None:
        """The imported module that this name means to the analysed code."""
        if name in self.modules or (name.partition(".")[0] in self._own and not self._is_active):
            return self.modules.get(name)
        if not self._libraries:
            recall_lent_modules()
        elif not self._is_active and not is_standard(name):
            return self._libraries.modules.get(name)
        return sys.modules.get(name)

    def is_project_class(self, cls: type) -> bool:
        return cls.__module__ in self.modules

    def import_module(self, name: str) -> ModuleType:
        found = self.module(name)
        if found is None:
            missing = {"logging", "sqlite3"} - sys.modules.keys()
            try:
                found = self._import(functools.partial(importlib.import_module, name))
            except Refused:
                if missing.isdisjoint(sys.modules):
                    raise
                found = self.import_module(name)  # Only now can their files be replaced.
            if not self._is_active:
                self.load_adapters()
        return found

    def import_on_a_path(self, name: str) -> ModuleType:
        if (found := self.module(name)) is not None:
            return found
        snapshot = Snapshot(self.modules if name.partition(".")[0] in self._own else {})
        self._is_on_a_path = True
        try:
            return self.import_module(name)
        finally:
            self._is_on_a_path = False
            if changed := snapshot.first_change():
                self.disturbance = f"importing {name} inside a function changes {changed}"

    def _import(self, run: Callable[[], T]) -> T:
        with self.active():
            earlier = set(sys.modules)
            try:
                result = self._run_import(run)
            finally:
                self.imported.update(() if self._is_on_a_path else sys.modules.keys() - earlier)
            self.origins.trace(next(iter(process.take_refusals()), None))
            self.imported |= self.origins.named_modules
        return result

    def _run_import(self, run: Callable[[], T]) -> T:
        with time_limit(IMPORT_SECONDS), ExitStack() as undo:
            process.take_refusals()
            new_folders_skipped(undo)
            databases_in_memory(undo)
            tell_refusals_to(self.origins.note_refusal, undo)
            earlier = list(warnings.filters)
            try:
                module = run()
            except Exception as error:
                # C code reports the kernel's refusal as an error of its own, which is not the module's fault.
                if not isinstance(error, Refused) and (refusals := process.take_refusals()):
                    raise Refused(refusals[-1]).with_traceback(error.__traceback__) from None
                raise
            added = (entry for entry in warnings.filters if all(entry is not each for each in earlier))
            self.fatal_warnings.update(entry[2] for entry in added if entry[0] == "error")
            hooks = (warnings.showwarning, warnings.formatwarning)
            if any(getattr(hook, "__module__", None) not in ("warnings", "_py_warnings") for hook in hooks):
                self.fatal_warnings.add(Warning)  # The program's own way to show one may raise too.
        return module

    def claim(self, name: str, file: str) -> str:
        """Have a module come from this file. Gives the name to import it by."""
        top = name.partition(".")[0]
        if _is_irreplaceable(top):
            if top != name:
                return name
            name = top = f"{name}_"
        self._own.add(top)
        self.files[name] = file
        return name

    @contextmanager
    def active(self) -> Iterator[None]:
        """Run host code as the project would see it: guarded, silent and with its modules in place."""
        if self._is_active:
            yield
            return
        process.confine_if_disposable()
        with ExitStack() as undo:
            folder.made_the_temporary_folder(undo)
            silenced(undo)
            settings_kept(undo)
            variables_set(self._variables, undo)
            log_files_discarded(undo)
            undo.enter_context(guarded())
            if self._libraries:
                undo.enter_context(self._libraries.in_place())
            else:
                recall_lent_modules()
            undo.enter_context(self._modules_swapped())
            yield

    def _namesakes(self) -> set[str]:
        """The modules of this process whose names the project uses."""
        names = sys.modules.keys() & self.modules.keys()
        # Most projects share no name with us, and going through all of our modules is slow.
        if tops := sys.modules.keys() & self._own:
            names.update(name for name in sys.modules if name.partition(".")[0] in tops)
        return names

    @contextmanager
    def _modules_swapped(self) -> Iterator[None]:
        hidden = {name: sys.modules.pop(name) for name in self._namesakes()}
        shared = set(sys.modules)
        sys.modules.update(self.modules)
        path = sys.path
        sys.path = self._path or list(dict.fromkeys((*self.folders, *path)))
        position = next((at for at, finder in enumerate(sys.meta_path) if finder is PathFinder), 0)
        sys.meta_path.insert(position, self)
        self._is_active = True
        try:
            yield
        finally:
            self._is_active = False
            # A library that was imported just now may have picked up the project's namesake of a module.
            tainted = not self._own.isdisjoint(sys.stdlib_module_names)
            for name in sys.modules.keys() - shared:
                own = name in self.modules or name.partition(".")[0] in self._own
                if (
                    own
                    or (tainted and name.partition(".")[0] not in shared)
                    or _is_analysed(sys.modules[name])
                ):
                    self.modules[name] = sys.modules.pop(name)
            sys.meta_path.remove(self)
            self._path, sys.path = sys.path, path
            sys.modules.update(hidden)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """The import system's hook."""
        file = self.files.get(name)
        if file is None:
            spec = self._search(name, path)
            if spec is None:
                return None
            if spec.loader is None and not all(map(is_library, spec.submodule_search_locations or ())):
                self._own.add(name)  # Another project may have a namespace package of the same name.
            if type(spec.loader) is not SourceFileLoader or is_library(spec.loader.path):
                return spec
            file = spec.loader.path
        self._stamps[file] = stamp(file)
        return spec_from_file_location(name, file, loader=_Loader(name, file, self.origins))

    def _search(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        """What the finders after this one would find. An editable install may have added one."""
        # Our own package would win over a project's folder of that name which has no `__init__.py`.
        if name in PACKAGES and (spec := PathFinder.find_spec(name, self.folders)):
            return spec
        later = [
            each for each in sys.meta_path[sys.meta_path.index(self) + 1 :] if hasattr(each, "find_spec")
        ]
        return next(filter(None, (finder.find_spec(name, path, None) for finder in later)), None)


def _is_irreplaceable(name: str) -> bool:
    """Python finds built-in and frozen modules, such as `site`, before it looks in any folder."""
    return name in _ESSENTIAL or name in sys.builtin_module_names or bool(FrozenImporter.find_spec(name))


def _named_folders() -> list[str]:
    """The folders of PYTHONPATH that hold the user's code."""
    named = os.environ.get("PYTHONPATH")
    folders = map(os.path.abspath, named.split(os.pathsep) if named else ())
    return [each for each in folders if each != HOME and not is_library(each)]


def _is_from(name: str, place: str) -> bool:
    """Whether this process has imported that very module, as a script that uses the API may have."""
    return (getattr(sys.modules.get(name), "__file__", None) or "").startswith(os.path.join(place, name))


def _is_analysed(module: object) -> bool:
    return isinstance(module, ModuleType) and isinstance(vars(module).get("__loader__"), Analysed)


def _importable_names(root: str) -> Iterator[str]:
    try:
        entries = os.listdir(root)
    except OSError:
        return
    for entry in entries:
        if entry.endswith(".py"):
            yield entry[:-3]
        elif os.path.isfile(os.path.join(root, entry, "__init__.py")) or (
            entry in PACKAGES and os.path.isdir(os.path.join(root, entry))
        ):
            yield entry

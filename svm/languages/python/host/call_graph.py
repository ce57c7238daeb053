"""Who uses whom in a project, from its text alone. Nothing is imported."""

from __future__ import annotations

import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from svm.errors import InputError
from svm.languages.python.host.discovery import source_files
from svm.languages.python.host.files import read_source
from svm.languages.python.host.outline import Function, dotted
from svm.languages.python.host.references import (
    ANY_NAME,
    BUILT_IN_TYPES,
    CONSTRUCTOR,
    Import,
    Module,
    Reference,
    module_of,
)

CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "__attrs_post_init__")
_BUILT_IN_ATTRIBUTES = frozenset(name for each in BUILT_IN_TYPES for name in dir(each))
TEST_FILE = re.compile(r"(^|/)(tests?/|(test_[^/]*|[^/]*_test|tests?|conftest)\.py$)")


class Use(NamedTuple):
    file: str
    """An absolute path."""
    function: str | None
    """The function or method around it, as a target names that. It is `None` at module or class level."""
    line: int
    is_call: bool
    """False where it is only mentioned, as a callback is. Reading a property is a call."""
    caught: tuple[str, ...]
    """The exceptions, each by its last name, that the blocks around it handle and do not raise again."""
    is_test: bool


class Symbol(NamedTuple):
    """A name in a module. The module is its path without `.py` or `/__init__.py`, and its own name is ''."""

    module: str
    name: str = ""

    @property
    def owner(self) -> Symbol:
        return Symbol(self.module, self.name.rpartition(".")[0])

    @property
    def last_name(self) -> str:
        return self.name.rpartition(".")[2] or os.path.basename(self.module)

    def member(self, name: str) -> Symbol:
        return Symbol(self.module, f"{self.name}.{name}" if self.name else name)


class Site(NamedTuple):
    module: str
    reference: Reference


@lru_cache(maxsize=8192)
def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text))


def closure(first: Iterable[Symbol], following: Callable[[Symbol], Iterable[Symbol]]) -> set[Symbol]:
    found, pending = set[Symbol](), list(first)
    while pending:
        if (symbol := pending.pop()) not in found:
            found.add(symbol)
            pending += following(symbol)
    return found


class Project:
    """The Python files under a folder, or just `files`, as they are when the project is made.

    A file that cannot be read or parsed uses nothing. Only files that have a wanted name are parsed.
    """

    def __init__(self, root_folder: str | Path, files: Iterable[str] | None = None) -> None:
        self.root = os.path.abspath(root_folder)
        self.files: dict[str, str] = {}
        """Each module's file."""
        self._texts: dict[str, str] = {}
        self._by_last_name: dict[str, set[str]] = defaultdict(set)
        for file in map(os.path.abspath, source_files(self.root) if files is None else files):
            self._add(file)
        self._parsed: dict[str, Module] = {}
        self._modules_with = cache(self._find_modules_with)
        self._top_modules = cache(self._find_top_modules)
        self._meanings = cache(self._find_meanings)
        self._subclasses = cache(self._find_subclasses)
        self._family = cache(self._find_family)

    def _add(self, file: str) -> None:
        module = _module_path(file)
        self.files[module] = file
        try:
            self._texts[module] = read_source(file) if os.path.isfile(file) else ""
        except InputError:
            self._texts[module] = ""
        while module.startswith(self.root) and module != os.path.dirname(module):
            self._by_last_name[os.path.basename(module)].add(module)
            module = os.path.dirname(module)

    def uses(self, file: str | Path, qualname: str) -> list[Use]:
        """Where a function, method, class or value is used, by file and line. An import is no use."""
        symbol = self.symbol(file, qualname)
        nodes = [piece.node for piece in self.parsed(symbol.module).bound.get(qualname, ())]
        decorators = [each for node in nodes if isinstance(node, Function) for each in node.decorator_list]
        is_property = any(".".join(dotted(each)).endswith("property") for each in decorators)
        found = (
            Use(
                self.files[module],
                each.context.function,
                each.line,
                each.is_call or is_property,
                each.context.caught,
                bool(TEST_FILE.search(os.path.relpath(self.files[module], self.root))),
            )
            for module, each in self.sites(symbol)
        )
        return sorted(dict.fromkeys(found), key=lambda use: (use.file, use.line))

    def size_to_search(self, name: str) -> int:
        """How many characters have to be parsed to find the uses of a name."""
        return sum(len(self._texts[module]) for module in self._modules_with(name))

    def is_exported(self, file: str | Path, qualname: str) -> bool:
        """Whether an `__all__` names it or an `__init__.py` imports it. Public methods go with a class."""
        top, *members = qualname.split(".")
        if any(name.startswith("_") and not name.endswith("__") for name in members):
            return False
        symbol = self.symbol(file, top)
        packages = [module for module, path in self.files.items() if path.endswith("__init__.py")]
        starring = [module for module in packages if re.search(r"import\s*\*", self._texts[module])]
        offering = {*packages, *self._modules_with("__all__")}
        for name in self._spellings(top):
            for module in offering.intersection((*self._modules_with(name), *starring)):
                parsed = self.parsed(module)
                is_imported = module in packages and (module != symbol.module or parsed.binds(name, "import"))
                is_offered = is_imported or name in (parsed.listed_exports() or ())
                if is_offered and symbol in self._attribute(Symbol(module), name):
                    return True
        return False

    def symbol(self, file: str | Path, qualname: str) -> Symbol:
        module = _module_path(os.path.abspath(file))
        if module not in self.files:  # One of the two paths may lead through a link.
            inside = os.path.relpath(os.path.realpath(file), os.path.realpath(self.root))
            module = _module_path(os.path.normpath(os.path.join(self.root, inside)))
        return Symbol(module, qualname)

    def parsed(self, module: str) -> Module:
        if module not in self._parsed:
            self._parsed[module] = module_of(self._texts.get(module, ""))
        return self._parsed[module]

    def is_class(self, symbol: Symbol) -> bool:
        return self.parsed(symbol.module).binds(symbol.name, "class")

    def sites(self, symbol: Symbol, *, generously: bool = False) -> Iterator[Site]:
        """The references to a symbol. `generously` adds those that only might be."""
        if not symbol.owner.name:
            yield from self._named(symbol)
            if generously and symbol.name:  # A module that is passed around takes all its names along.
                yield from (site for site in self._named(symbol.owner) if site.reference.is_whole)
            return
        name, owner = symbol.last_name, symbol.owner
        modules = self._modules_with(name)
        if name in _BUILT_IN_ATTRIBUTES:
            # Most calls of `x.get` are a dict's. So only the modules that know the class are searched, and
            # whoever holds one of its objects may hand that to the others.
            family = self._family(owner)
            holders = [site for each in sorted(family) for site in self._named(each)]
            knowing = {each.module for each in family} | {site.module for site in holders}
            modules = [module for module in modules if module in knowing]
            if generously and name not in CONSTRUCTORS:
                yield from (site for site in holders if site.reference.context.role != "base")
        for module in modules:
            for reference in self.parsed(module).references.get(name, ()):
                if self._is_member(Site(module, reference), symbol, generously):
                    yield Site(module, reference)
        if name in CONSTRUCTORS:
            heirs = closure([owner], lambda each: self._subclasses_without(each, name))
            for heir in sorted(heirs):
                yield from (site for site in self._named(heir) if site.reference.is_call)
            yield from self._through_self(self.ancestors(owner) | heirs, CONSTRUCTOR)
        if generously:
            yield from self._through_self(self._family(owner), ANY_NAME)

    def meanings(self, module: str, names: tuple[str, ...]) -> frozenset[Symbol]:
        """What a dotted name at the top of a module stands for, with each import that it passes through."""
        return self._meanings(module, names, None)

    def ancestors(self, cls: Symbol) -> set[Symbol]:
        """A class, and the project's classes that it inherits from."""
        return closure([cls], self._bases)

    def imported_modules(self, module: str, statement: Import) -> list[str]:
        """The project's modules that an import statement may name."""
        parts = statement.module.split(".") if statement.module else []
        if statement.level:
            tops: Iterable[str] = [str(Path(self.files[module]).parents[: statement.level][-1])]
        else:
            tops = self._top_modules(os.path.dirname(self.files[module]), parts.pop(0))
        return list(filter(self._is_module, (os.path.join(top, *parts) for top in tops)))

    def _is_module(self, path: str) -> bool:
        return path in self._by_last_name.get(os.path.basename(path), ())

    def _find_top_modules(self, folder: str, name: str) -> list[str]:
        """A top-level module lies beside or above its importer, or in a `src` there, or else anywhere."""
        homes = {each: os.path.dirname(each) for each in self._by_last_name.get(name, ())}
        tops = sorted(each for each, home in homes.items() if not self._is_package(home))
        near = [each for each in tops if Path(folder).is_relative_to(homes[each].removesuffix("/src"))]
        return near if name in sys.stdlib_module_names or any(each in self.files for each in near) else tops

    def _is_package(self, folder: str) -> bool:
        # A project's own folder is searched even if someone has left an `__init__.py` in it.
        return folder != self.root and not folder.endswith("/src") and folder in self.files

    def _find_modules_with(self, word: str) -> list[str]:
        return [module for module, text in self._texts.items() if word in _words(text)]

    def _spellings(self, name: str) -> list[str]:
        """A name, and those that `import ... as` may give it."""
        names = [name]
        for known in names:
            renaming = re.compile(rf"{re.escape(known)}[\s\\]+as\b")
            for module in self._modules_with(known):
                if renaming.search(self._texts[module]):
                    names += sorted(self.parsed(module).aliases.get(known, set()).difference(names))
        return names

    def _named(self, symbol: Symbol) -> Iterator[Site]:
        for name in self._spellings(symbol.last_name):
            for module in self._modules_with(name):
                for reference in self.parsed(module).references.get(name, ()):
                    if symbol in self._resolve(module, reference, reference.names):
                        yield Site(module, reference)

    def _resolve(self, module: str, reference: Reference, names: tuple[str, ...]) -> frozenset[Symbol]:
        start, owner = reference.start, Symbol(module, reference.context.owner)
        if isinstance(start, tuple):
            return self._meanings(module, names, start)
        if start not in ("class", "module"):
            return frozenset()
        found = self.meanings(module, names)
        if start == "class" and len(names) == 1:
            return found | {(owner.owner if reference.context.role == "base" else owner).member(names[0])}
        return found

    def _find_meanings(
        self, module: str, names: tuple[str, ...], imports: tuple[Import, ...] | None
    ) -> frozenset[Symbol]:
        if len(names) > 1:
            owners = self._meanings(module, names[:-1], imports)
            return frozenset(each for owner in owners for each in self._attribute(owner, names[-1]))
        if imports is None:
            return frozenset(self._attribute(Symbol(module), names[0]))
        return frozenset(closure(self._imported(module, imports), self._origins))

    def _attribute(self, owner: Symbol, name: str) -> set[Symbol]:
        if not owner.name:
            return closure([owner.member(name)], self._origins)
        return {owner.member(name)} if self.is_class(owner) else set()

    def _imported(self, module: str, imports: Iterable[Import]) -> Iterator[Symbol]:
        for each in imports:
            yield from (Symbol(found, each.name or "") for found in self.imported_modules(module, each))

    def _origins(self, symbol: Symbol) -> Iterator[Symbol]:
        """Where a module may have got one of its names."""
        module, name = symbol
        if not name:
            return
        parsed = self.parsed(module)
        yield from self._imported(module, parsed.imports(name))
        if not parsed.binds(name, "function", "class") and self._is_module(os.path.join(module, name)):
            yield Symbol(os.path.join(module, name))
        for starred, _ in self._imported(module, parsed.imports("*")):
            listed = self.parsed(starred).listed_exports()
            # An `__all__` that is put together from others names more than its text shows.
            is_offered = name in (listed or ()) or not name.startswith("_")
            if is_offered and not parsed.binds(name, "function", "class"):
                yield Symbol(starred, name)

    def _is_member(self, site: Site, member: Symbol, generously: bool) -> bool:
        module, reference = site
        names, start, owner = reference.names, reference.start, member.owner
        if len(names) == 1:
            return member in self._resolve(module, reference, names)
        if len(names) == 2 and start == "built-in":
            return False
        if len(names) == 2 and start in ("self", "super"):
            own = Symbol(module, reference.context.owner)
            return own in self._family(owner) and not (start == "super" and own in self.ancestors(owner))
        receivers = self._resolve(module, reference, names[:-1])
        if classes := set(filter(self.is_class, receivers)):
            return any(owner in self.ancestors(each) for each in classes)
        imports = self.parsed(module).imports(names[0]) if start in ("module", "class") else start
        is_module = len(names) == 2 and any(isinstance(each, Import) and not each.name for each in imports)
        if is_module or (any(not each.name for each in receivers) and not generously):
            return False
        return names[-1] not in _BUILT_IN_ATTRIBUTES or (generously and names[-1] not in CONSTRUCTORS)

    def _through_self(self, classes: set[Symbol], attribute: str) -> Iterator[Site]:
        for module, name in sorted(classes):
            for reference in self.parsed(module).references.get(attribute, ()):
                if reference.start == "self" and reference.context.owner == name:
                    yield Site(module, reference)

    def _bases(self, cls: Symbol) -> Iterator[Symbol]:
        for reference in self.parsed(cls.module).bases.get(cls.name, ()):
            yield from filter(self.is_class, self._resolve(cls.module, reference, reference.names))

    def _find_subclasses(self, cls: Symbol) -> list[Symbol]:
        sites = (site for site in self._named(cls) if site.reference.context.role == "base")
        return [Symbol(module, reference.context.owner) for module, reference in sites]

    def _subclasses_without(self, cls: Symbol, member: str) -> list[Symbol]:
        members = (each.member(member) for each in self._subclasses(cls))
        return [each.owner for each in members if each.name not in self.parsed(each.module).bound]

    def _find_family(self, cls: Symbol) -> set[Symbol]:
        """The classes whose `self` may be an instance of this one, such as its mixins."""
        return closure(closure([cls], self._subclasses), self._bases)


def _module_path(file: str) -> str:
    return os.path.splitext(file)[0].removesuffix(f"{os.sep}__init__")

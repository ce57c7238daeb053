"""A call with concrete inputs: as a graph to save and run, and as text to read."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from svm.languages.python.host.graph import GraphBuilder, Node
from svm.languages.python.host.importer import Loaded
from svm.languages.python.host.outside_script import definition, opening_of
from svm.languages.python.host.rendering import Names, Renderer, Unwritable, dotted, keyword_argument
from svm.machine.program import Witness

How = Literal["call", "method", "get", "set", "new", "class"]
"""`method`, `get` and `set` take the first positional input as the receiver; `new` calls the class;
`class` gives a class method's function its first positional input as the class."""
Drive = Literal["list", "await", "async list"]
"""What makes a generator's or coroutine's body run."""
_MOST_DRAWS_TOLD = 5


class Answers(NamedTuple):
    """What the outside world told one path."""

    adapters: Sequence[str]
    values: dict[str, Any]
    """By question."""
    words: list[str]


def make_witness(
    loaded: Loaded,
    qualname: str,
    inputs: dict[str, Any],
    *,
    positional: Sequence[str] = (),
    keywords: Sequence[str] = (),
    star: str | None = None,
    double_star: str | None = None,
    how: How = "call",
    drive: Drive | None = None,
    draws: Sequence[tuple[str, Any]] = (),
    answers: Answers | None = None,
    words: list[str] | None = None,
) -> Witness:
    """The witness of a call with these inputs.

    `inputs` holds host values and the descriptions of `graph`; `draws` are random and clock values.
    With `words`, the function is that of a command, and is reached by running that with them.
    """
    builder = GraphBuilder()
    graph: dict[str, Any] = {
        "inputs": {name: builder.encode(value) for name, value in inputs.items()},
        "objects": builder.objects,
        "call": {
            "function": qualname,
            "how": how,
            "drive": drive,
            "star": star,
            "double_star": double_star,
            "positional": list(positional),
            "keywords": list(keywords),
        },
    }
    if draws:
        graph["draws"] = [{"source": source, "value": builder.encode(value)} for source, value in draws]
    told = [f"{source}() gives {value!r}" for source, value in draws[:_MOST_DRAWS_TOLD]]
    if words is not None:
        graph["call"]["words"] = words
        told.append(f"the command line is: {shlex.join([qualname.partition('.')[0], *words])}")
    if answers is not None:
        graph["outside"] = _outside_graph(answers)
        told += answers.words
    texts = _input_texts(loaded, graph)
    try:
        renderer = renderer_for(graph, Names(loaded), inline=True)
        call = call_text(graph, renderer.names, lambda name: renderer.expression(graph["inputs"][name]))
        opening = opening_of(graph, renderer.names)
    except (Unwritable, RecursionError):
        return Witness(texts, None, (), graph, tuple(told))
    body = [*renderer.statements, call]
    if not opening.contexts and not renderer.statements:
        return Witness(texts, call, (), graph, tuple(told))
    defined = [definition(opening.adapters, vars(loaded.module))] if opening.adapters else []
    bare_call = "\n".join(body) if opening.contexts else None
    return Witness(texts, None, (*defined, *opening.around(body)), graph, tuple(told), bare_call)


def _outside_graph(answers: Answers) -> Node:
    """It has objects of its own, so that it can be kept while the inputs are replaced."""
    builder = GraphBuilder()
    encoded = {question: builder.encode(value) for question, value in answers.values.items()}
    return {"adapters": list(answers.adapters), "answers": encoded, "objects": builder.objects}


def renderer_for(graph: dict[str, Any], names: Names, inline: bool = False) -> Renderer:
    renderer = Renderer(graph["objects"], graph["inputs"].values(), names, inline)
    for name, node in graph["inputs"].items():
        renderer.suggest(node, variable_hint(graph, name))
    return renderer


def variable_hint(graph: dict[str, Any], name: str) -> str:
    owner = graph["call"]["function"].split(".")[-2:-1]
    return str(owner[0].lower().strip("_")) if name == "self" and owner else name


def _input_texts(loaded: Loaded, graph: dict[str, Any]) -> dict[str, str]:
    texts: dict[str, str] = {}
    first_names: dict[str, str] = {}
    for name, node in graph["inputs"].items():
        first = first_names.setdefault(node["id"], name) if node["_"] == "ref" else name
        texts[name] = _text(loaded, graph["objects"], node) if first == name else first
    return texts


def source_text(loaded: Loaded, value: Any) -> str:
    """One value on one line."""
    builder = GraphBuilder()
    node = builder.encode(value)
    return _text(loaded, builder.objects, node)


def _text(loaded: Loaded, objects: dict[str, Node], node: Node) -> str:
    renderer = Renderer(objects, [node], Names(loaded), inline=True)
    try:
        text = renderer.expression(node)
    except (Unwritable, RecursionError) as error:
        return f"<{error}>"
    return "; ".join([*renderer.statements, text])


def call_text(graph: dict[str, Any], names: Names, argument: Callable[[str], str]) -> str:
    """The call as an expression. `argument` gives each input's text, in the order of evaluation."""
    call = graph["call"]
    owner, _, name = call["function"].rpartition(".")
    if owner and name.startswith("__") and not name.endswith("__"):
        name = f"_{owner.rpartition('.')[2].lstrip('_')}{name}"
    if "words" in call:
        command = names.refer(names.loaded.module.__name__, owner)
        return f"{command}.main({list(map(str, call['words']))!r}, standalone_mode=False)"
    parts = [argument(parameter) for parameter in call["positional"]]
    if call["star"] and graph["inputs"][call["star"]].get("items", True):
        parts.append(f"*{argument(call['star'])}")
    parts += [keyword_argument(parameter, argument(parameter)) for parameter in call["keywords"]]
    if call["double_star"] and (extra := argument(call["double_star"])) != "{}":
        parts.append(f"**{extra}")
    module, how = names.loaded.module.__name__, call["how"]
    if how in ("method", "get", "set") and _receiver_is_plain(graph, module, owner):
        receiver = parts.pop(0)
        if how == "set":
            text = f"{names.refer('builtins', 'setattr')}({receiver}, {name!r}, {parts[0]})"
        else:
            text = f"{receiver}.{dotted(name)}" + ("" if how == "get" else f"({', '.join(parts)})")
    else:
        callee = names.refer(module, owner if how == "new" else f"{owner}.{name}".lstrip("."))
        accessor = {"get": ".__get__", "set": ".__set__", "class": ".__func__"}.get(how, "")
        text = f"{callee}{accessor}({', '.join(parts)})"
    return _driven(text, call["drive"], names)


def _receiver_is_plain(graph: dict[str, Any], module: str, owner: str) -> bool:
    """Whether the receiver is of the method's own class, so that no override can take the call."""
    node = graph["inputs"][graph["call"]["positional"][0]]
    if node["_"] == "global":
        return bool(node["name"].rpartition(".")[0] == owner)
    made = graph["objects"][node["id"]] if node["_"] == "ref" else {}
    return bool(made.get("class") == {"_": "global", "module": module, "name": owner})


def _driven(text: str, drive: Drive | None, names: Names) -> str:
    if drive == "list":
        return f"{names.refer('builtins', 'list')}({text})"
    if drive == "async list":
        # An asynchronous generator expression is the one way to iterate so outside `async def`.
        text = f"{names.refer('builtins', 'anext')}([item async for item in source] for source in [{text}])"
    return f"{names.refer('asyncio', 'run')}({text})" if drive else text

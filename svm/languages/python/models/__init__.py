"""Models of built-ins and of the standard library, imported when their host module is first met."""

MODELS_BY_MODULE: dict[str, tuple[str, ...]] = {
    "builtins": (
        "ints",
        "iterables",
        "objects",
        "namespaces",
        "errors",
        "output",
        "sequences",
        "lists",
        "sorting",
        "ranges",
        "sequence_inputs",
        "strings",
        "string_methods",
        "formatting",
        "templates",
        "buffers",
        "dicts",
        "dict_views",
        "sets",
        "floats",
        # one per line
    ),
    "enum": ("enums",),
    "logging": ("logs",),
    "asyncio.tasks": ("tasks",),
}

"""A small collection library, written with the builder. Run it to write the files beside it.

`Stack.pop` has a real defect: it forgets to check for an empty stack. `LinkedList.last` fails only on
a list whose `count` disagrees with its nodes, which no sequence of calls can build.
"""

from pathlib import Path

from serialization import save_context_to_file, save_state_to_file
from svm.languages.spec import (
    DefectAnalyzer,
    GlobalContext,
    ProgramBuilder,
    array,
    boolean,
    const,
    integer,
    ref,
)


def build() -> GlobalContext:
    library = ProgramBuilder()
    library.structure("Collection", {"count": integer})
    library.structure("Full")
    with library.method("Collection", "is_empty", result=boolean) as f:
        f.return_(f.field(f.this, "count") == 0)
    add_stack(library)
    add_linked_list(library)
    return library.build()


def add_stack(library: ProgramBuilder) -> None:
    library.structure("Stack", {"items": ref(array(integer))}, parents=["Collection"])

    with library.constructor("Stack", {"capacity": integer}) as f:
        f.set_field(f.this, "items", f.new_container(array(integer), f["capacity"]))

    with library.method("Stack", "push", {"item": integer}) as f:
        items, count = f.field(f.this, "items"), f.field(f.this, "count")
        with f.if_(count >= items.size()):
            f.throw(f.new("Full"))
        f.set_item(items, count, f["item"])
        f.set_field(f.this, "count", count + 1)

    with library.method("Stack", "pop", result=integer) as f:
        items, count = f.field(f.this, "items"), f.field(f.this, "count")
        f.assume((count >= 0) & (count <= items.size()) & (items.size() > 0))
        f.set_field(f.this, "count", count - 1)
        f.check(count >= 0, "pop-from-empty")
        f.return_(items[count])


def add_linked_list(library: ProgramBuilder) -> None:
    node = library.structure("Node", {"value": integer, "next": ref("Node")})
    library.structure("LinkedList", {"head": node}, parents=["Collection"])

    with library.constructor("LinkedList"):
        pass

    with library.method("LinkedList", "prepend", {"value": integer}) as f:
        first = f.new("Node")
        f.set_field(first, "value", f["value"])
        f.set_field(first, "next", f.field(f.this, "head"))
        f.set_field(f.this, "head", first)
        f.set_field(f.this, "count", f.field(f.this, "count") + 1)

    with library.method("LinkedList", "last", result=integer) as f:
        count = f.field(f.this, "count")
        f.assume((count > 0) & (count <= 3))
        current = f.let(f.field(f.this, "head"))
        left = f.let(count)
        with f.while_(True):
            f.check(current != const(None), "missing-node")
            with f.if_(left == 1):
                f.return_(f.field(current, "value"))
            f.set(current, f.field(current, "next"))
            f.set(left, left - 1)


if __name__ == "__main__":
    context, here = build(), Path(__file__).parent
    save_context_to_file(context, here / "collections.spec.json")
    for function in ("Stack.pop", "LinkedList.last"):
        for failure in DefectAnalyzer(context).analyze_function(function):
            save_state_to_file(failure.program_state, here / f"{failure.failure_id}.state.json")

from svm.api import Budget, check, load

NODE = "class Node { - int value; - Node next; Node(int x) { this.value := x; } int get() { return 1; } }"


def program_of(folder, parameters, body, methods="", contracts="", **settings):
    path = folder / "program.oox"
    main = f"static void main({parameters}) {contracts} {{\n{body}\n}}"
    path.write_text(f"class Main {{ {main}\n{methods} }}\n{NODE}")
    return load(str(path), **settings)


def outcome(folder, *parts, timeout=20, **settings):
    """The first failure's kind, or else the verdict."""
    result = check(program_of(folder, *parts, **settings), Budget(timeout=timeout))
    return result.failures[0].kind if result.failures else result.verdict

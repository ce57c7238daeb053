"""Small projects on disk, and real runs of their functions."""

import textwrap

from svm.languages.python.host.importer import load_module
from svm.languages.python.host.runner import run
from svm.languages.python.host.witness import make_witness
from svm.options import Options


def write(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")


def module_of(folder, text):
    write(folder, {"program.py": text})
    return load_module(str(folder / "program.py"))


def real_run(loaded, function, *args, options=None, **how):
    inputs = {f"a{position}": value for position, value in enumerate(args)}
    witness = make_witness(loaded, function, inputs, positional=list(inputs), **how)
    return run(loaded, witness, options or Options())

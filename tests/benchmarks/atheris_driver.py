"""Fuzzes a function of one str with Atheris, in its own venv, and writes the inputs that it kept as JSON.

python atheris_driver.py MODULE::FUNCTION SECONDS FILE
"""

import importlib
import json
import multiprocessing
import os
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import atheris


def text_of(data):
    """UTF-8 lets libFuzzer splice in the text that it saw compared; it beats FuzzedDataProvider here."""
    return data.decode(errors="ignore")


def fuzz(target, seconds, corpus):
    module, name = target.split("::")
    sys.modules.pop(module, None)  # Only a fresh import is instrumented.
    # The "RegEx" hook stays off, since its stand-in for a pattern breaks `match(text, position)`.
    atheris.enabled_hooks.add("str")
    with atheris.instrument_imports():
        function = getattr(importlib.import_module(module), name)

    deadline = time.monotonic() + float(seconds)

    def run(data):
        if time.monotonic() > deadline:  # libFuzzer's own limit would allow a second more.
            os._exit(0)
        with suppress(Exception):
            function(text_of(data))

    limits = [f"-timeout={seconds}", "-timeout_exitcode=0", f"-artifact_prefix={corpus}/"]
    atheris.Setup([sys.argv[0], corpus, "-seed=1", *limits], run)
    atheris.Fuzz()


def main(target, seconds, file):
    with tempfile.TemporaryDirectory() as corpus:
        # libFuzzer never returns, so it gets a process of its own.
        fuzzer = multiprocessing.get_context("fork").Process(target=fuzz, args=(target, seconds, corpus))
        fuzzer.start()
        fuzzer.join()
        kept = [path.read_bytes() for path in Path(corpus).iterdir()]
    if fuzzer.exitcode:
        sys.exit(f"Atheris failed on {target}, with status {fuzzer.exitcode}")
    # libFuzzer always tries the empty input, but never writes it down.
    Path(file).write_text(json.dumps([text_of(data) for data in [b"", *kept]]))


if __name__ == "__main__":
    main(*sys.argv[1:])

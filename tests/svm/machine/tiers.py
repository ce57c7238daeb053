"""Running with every function fused, or with none."""

import functools
import math
from contextlib import contextmanager
from unittest.mock import patch

from svm.machine import code, traverser


@contextmanager
def tier(fused):
    """Traversers that are made inside compile afresh, and their code starts hot or never gets so."""
    cool = code.Code.cool

    def start(self):
        cool(self)
        self.warm(0)

    with (
        patch.object(code, "HOT", 0 if fused else math.inf),
        patch.object(code.Code, "cool", start),
        patch.object(traverser, "code_of", functools.cache(lambda function, trace: code.Code(function.body))),
    ):
        yield

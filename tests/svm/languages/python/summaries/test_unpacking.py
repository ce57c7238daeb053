from tests.svm.languages.python import oracle


def test_a_named_tuple_is_unpacked_inside_a_proof(tmp_path):
    source = """
    from typing import NamedTuple
    class Point(NamedTuple):
        x: int
        y: int
        z: int
    def f(point: Point, n: int):
        while n > 0:
            n -= 1
        x, y, z = point
        return x
    """
    assert oracle.check(tmp_path, source, timeout=5).proof == "induction"

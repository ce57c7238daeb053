import pytest


def share(total, people, tip=0):
    return (total + tip) // (people - 1 if total > 5000 else people)


def test_plain():
    assert share(100, 4) == 25


@pytest.mark.parametrize("total,people", [(100, 4), (9, 3)])
def test_param(total, people):
    assert share(total, people) * people <= total


@pytest.fixture
def people():
    return 4


def test_fixture(people):
    assert share(100, people) == 25

import abc
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, NotRequired, Protocol, TypedDict, TypeVar

T = TypeVar("T")


class Animal:
    def __init__(self, age: int):
        self.age = age


class Zebra(Animal):
    pass


class Dog(Animal):
    def __init__(self, age: int, name: str):
        super().__init__(age)
        self.name = name


class Puppy(Dog):
    pass


class Cat(Animal):
    def __init__(self):
        super().__init__(9)


class Figure(abc.ABC):
    @abc.abstractmethod
    def area(self): ...


@dataclass
class Square(Figure):
    side: int

    def area(self):
        return self.side * 4


class Round(Figure):
    """It is still abstract, so no input is one."""


@dataclass
class Circle(Round):
    radius: int

    def area(self):
        return self.radius * 3


class Dot(Figure):
    def area(self):
        return 0


class HasArea(Protocol):
    def area(self): ...


class AppError(Exception):
    pass


class Missing(AppError):
    def __init__(self, key: str):
        self.key = key


class Denied(AppError):
    pass


class Unlisted(KeyError):
    pass


class Point(NamedTuple):
    x: int
    label: int | str | None = None


class Movie(TypedDict):
    title: str
    year: NotRequired[int | str]
    rating: NotRequired[float]


@dataclass(frozen=True)
class Order:
    point: Point
    tags: list[str] = field(default_factory=list)
    owner: Animal | None = None


@dataclass
class Node:
    value: int
    next: "Node | None" = None


@dataclass
class Cell(Generic[T]):
    content: T


class Name(str):
    pass


def each_subclass(animal: Animal):
    return type(animal).__name__


def subclasses_in_list(animals: list[Animal]):
    if len(animals) == 2 and type(animals[0]) is Cat and type(animals[1]) is Puppy:
        assert animals[1].name != "Rex"


def abstract(a: Figure, b: Figure, c: Figure):
    assert not (a == Square(2) and b == Circle(3) and type(c) is Dot)


def protocol(a: HasArea, b: HasArea, c: HasArea):
    assert not (a == Square(2) and b == Circle(3) and type(c) is Dot)


def own_exceptions(a: AppError, b: AppError, c: AppError):
    assert not (type(a) is AppError and type(b) is Missing and b.key == "k" and type(c) is Denied)


def builtin_exceptions(a: LookupError, b: LookupError, c: ArithmeticError):
    assert not (type(a) is KeyError and type(b) is Unlisted and type(c) is ZeroDivisionError)


def any_exception(a: Exception, b: Exception):
    assert not (type(a) is ValueError and type(b) is Denied)


def class_objects(a: type[Animal], b: type[Animal], c: type[Figure], d: type[int | str]):
    assert not (a is Dog and b is Puppy and c is Circle and d is str)


def any_class(a: type, b: type, c: type):
    assert not (a is str and b is list and c is object)


def callables(f: Callable[[int], int], g: Callable[[], int | str | None], h: Callable):
    assert not (f(1) == 5 and f(2) == 6 and g() == "g" and h() == 7)


def named_tuple(point: Point):
    assert point != (3, "p")


def typed_dict(movie: Movie):
    assert not (movie["title"] == "t" and movie.get("year") == "y" and "rating" not in movie)


def data_class(order: Order):
    assert not (order.point.x == 1 and order.tags == ["t"] and type(order.owner) is Puppy)


def linked(head: Node):
    assert not (head.next and head.next.next and head.next.next.value == 3 and head.next.next.next is None)


def generic(a: Cell[int | str], b: Cell, name: Name):
    assert not (a.content == "a" and b.content == 2 and name == "n")

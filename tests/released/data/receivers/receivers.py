import abc


class Account:
    fee = 1

    def __init__(self, balance: int):
        if balance < 0:
            raise ValueError("overdrawn")
        self.balance = balance

    def share(self, people: int):
        if self.balance == 10:
            return self.balance // people

    def charged(self):
        assert self.fee != 3

    @classmethod
    def offered(cls):
        assert cls.fee != 3

    def merge(self, other: "Account"):
        assert self is not other

    @property
    def inverse(self):
        return 1 // (self.balance - 4)

    @classmethod
    def opened(cls, deposit: int):
        assert deposit != 5 + cls.fee
        return cls.fee

    @staticmethod
    def rate(years: int):
        return 1 // (years - 2)


class Savings(Account):
    fee = 2


class Premium(Account):
    fee = 3


class Plan(abc.ABC):
    @abc.abstractmethod
    def months(self): ...

    def monthly(self):
        return 12 // self.months()


class Yearly(Plan):
    def months(self):
        return 12


class Trial(Plan):
    def months(self):
        return 0


class Ratio:
    def __init__(self, top: int, bottom: int | None):
        self.value = top // (1 if bottom is None else bottom)


def generator(count: int):
    yield 1
    yield 1 // (count - 6)


async def coroutine(count: int):
    return 1 // (count - 7)

from pydantic import BaseModel, Field


class Line(BaseModel):
    qty: int = Field(ge=0, le=1000)
    cents: int = Field(ge=0, le=10**6)


def unit_price(line: Line) -> int:  # bug: qty == 0
    return line.cents // line.qty


def bulk(line: Line) -> int:  # bug: only qty == 737
    return line.cents // (line.qty - 737)


def total(line: Line) -> int:  # safe
    return line.qty * line.cents


def build(qty: int) -> int:  # builds a model in the body; bug at qty == 737
    if not 0 <= qty <= 1000:
        return 0
    return 100 // (Line(qty=qty, cents=1).qty - 737)

import random
import re
from fractions import Fraction
from pathlib import Path

import pytest

from svm.errors import InputError
from svm.languages.solidity.syntax import nodes as n
from svm.languages.solidity.syntax import parser
from svm.languages.solidity.syntax.parser import parse_expression, parse_source

PROGRAMS = sorted((Path(__file__).parents[1] / "programs").glob("*.sol"))


def bracketed(node):
    match node:
        case n.Binary(_, left, symbol, right) | n.Assignment(_, left, symbol, right):
            return f"({bracketed(left)} {symbol} {bracketed(right)})"
        case n.Unary(_, symbol, operand):
            return f"({symbol}{bracketed(operand)})"
        case n.Conditional(_, condition, then, otherwise):
            return f"({bracketed(condition)} ? {bracketed(then)} : {bracketed(otherwise)})"
        case n.Index(_, base, index):
            return f"{bracketed(base)}[{bracketed(index)}]"
        case n.Member(_, base, name):
            return f"{bracketed(base)}.{name}"
    return node.name


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a + b[i]", "(a + b[i])"),
        ("!m[k]", "(!m[k])"),
        ("a == b.c", "(a == b.c)"),
        ("a ? b : c = d", "(a ? b : (c = d))"),
        ("a ? b : c ? d : e", "(a ? b : (c ? d : e))"),
        ("a ** b ** c", "(a ** (b ** c))"),
        ("-x ** y", "((-x) ** y)"),
        ("a & b == c", "((a & b) == c)"),
        ("a - b - c << d", "(((a - b) - c) << d)"),
        ("from + error", "(from + error)"),
    ],
)
def test_precedence(text, expected):
    assert bracketed(parse_expression(text)) == expected


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1_000", 1000),
        ("2.5e-1", Fraction(1, 4)),
        (".5 ether", 5 * 10**17),
        ("0xFF", 255),
        ('"a\\n" "\\x41\\u00e9"', "a\nAé".encode()),
        ('hex"00_ff"', b"\x00\xff"),
    ],
)
def test_literals(text, value):
    assert parse_expression(text).value == value


def test_call_options_are_not_a_block():
    source = parse_source("function f() { try a.b{value: 1}() { g({value: 2}); } catch {} }", "a.sol")
    (attempt,) = source.members[0].body.statements
    assert attempt.call.callee.options.names == ["value"]
    assert attempt.body.statements[0].expression.arguments.names == ["value"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("contract A {\n  uint x = 1\n}", "a.sol:3:1: unexpected '}'; expected ';'"),
        ("contract A {", "unexpected end of text"),
        ("uint constant A = ;", "expected an expression"),
        ('string constant A = "x;', "a.sol:1:21: the string never ends"),
        ("uint constant A = 1e99999;", "the exponent is too large"),
        ('bytes constant A = hex"abc";', "pairs of hex digits"),
    ],
)
def test_errors_name_the_place_and_the_cause(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_source(text, "a.sol")


def test_damaged_programs_parse_or_are_refused():
    generator = random.Random(7)
    programs = [re.findall(r"\w+|\s+|.", path.read_text()[:1500]) for path in PROGRAMS]
    refused = 0
    for _ in range(200):
        words = list(generator.choice(programs))
        for _ in range(generator.randint(1, 3)):
            place = generator.randrange(len(words))
            words[place : place + generator.randint(0, 2)] = [
                generator.choice([*words, '"', "\\", "\0", "é"])
            ]
        try:
            assert isinstance(parse_source("".join(words), "a.sol"), n.Source)
        except InputError as error:
            assert re.match(r"a\.sol:\d+:\d+: ", str(error))
            refused += 1
    assert refused


def test_a_cache_folder_that_cannot_be_written_is_no_error(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(parser.platformdirs, "user_cache_path", lambda name: tmp_path / "file" / name)
    assert parser._parser.__wrapped__().rules

from svm.ir.builder import Builder
from svm.ir.function import UNSET, Function
from svm.ir.instructions import Call, Handler, Label, Return
from svm.ir.source import NOWHERE, Span


def test_parameters_take_the_first_registers():
    builder = Builder(["a", "b"])
    builder.constant(5)
    assert [builder.variable(name) for name in "bcac"] == [1, 3, 0, 3]
    body = builder.finish()
    assert (body.variables, body.registers[:4]) == ({"a": 0, "b": 1, "c": 3}, (UNSET, UNSET, 5, UNSET))


def test_constants_that_are_only_equal_get_registers_of_their_own():
    builder, values = Builder(), [1, True, 1.0, 0.0, -0.0, "1", (1,), (True,), [], [], None]
    registers = [builder.constant(value) for value in values]
    assert builder.constant(10**30) == builder.constant(int("1" + "0" * 30))
    held = builder.finish().registers
    assert all(held[register] is value for register, value in zip(registers, values, strict=True))


def test_a_temporary_is_reused_only_after_its_scope():
    builder = Builder()
    with builder.scope():
        outer = builder.temporary()
        with builder.scope():
            inner, variable = builder.temporary(), builder.variable("v")
        reused, new = builder.temporary(), builder.temporary()
    assert reused == inner and len({outer, inner, variable, new}) == 4


def test_each_instruction_has_the_span_and_handler_of_its_block():
    builder, outer, inner = Builder(["a"]), Handler(Label(), 0), Handler(Label(), 0)
    builder.line(Span("f", 1))
    with builder.protected(outer):
        with builder.protected(inner), builder.at(Span("f", 2)):
            builder.move(0, 0)
        builder.move(0, 0)
    builder.line(Span("f", 3))
    body = builder.finish()
    assert body.handlers == (None, inner, outer, None, None)
    assert [span.line for span in body.spans] == [1, 2, 1, 3, 3]
    assert body.lines() == {1, 3}


def test_running_off_the_end_returns_the_fallthrough():
    builder = Builder()
    end = builder.place(Label())
    body = builder.finish("nothing")
    assert isinstance(body.code[end.pc], Return) and body.registers[body.code[end.pc].value] == "nothing"
    assert body.final_call is None


def test_a_harness_notes_its_last_call():
    builder, setup, target = Builder(), Function("setup", NOWHERE, None), Function("target", NOWHERE, None)
    builder.call(setup)
    result = builder.call(target)
    builder.return_from_harness(result)
    body = builder.finish()
    assert body.code[body.final_call] == Call(result, target, ())


def test_a_function_is_lowered_once_and_only_when_needed():
    lowered = []
    function = Function("f", NOWHERE, lambda: lowered.append(Builder().finish()) or lowered[-1])
    assert not lowered
    assert function.body is function.body and len(lowered) == 1

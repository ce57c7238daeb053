"""pydantic 2 validates in Rust. This follows a model's schema for values that already have their types.

A value that would be converted goes to the real validator, pinned, which marks the path.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from svm.languages.python.adapters.pydantic_inputs import shape_of_model
from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.outside_world import Outside

Check = Callable[[Any, Any], Any]
"""Given a value and what is known of the model that it is for, it gives the valid value or raises."""


def _stand_ins(outside: Outside) -> None:
    import collections.abc
    import copy
    import datetime
    import decimal
    import enum
    import operator
    import re
    import types
    import typing
    import uuid

    import pydantic
    from pydantic_core import PydanticOmit, PydanticUseDefault, SchemaValidator, ValidationError

    plain = {"none": types.NoneType, "bool": bool, "int": int, "float": float, "str": str, "bytes": bytes}
    plain |= {
        "datetime": datetime.datetime,
        "date": datetime.date,
        "uuid": uuid.UUID,
        "decimal": decimal.Decimal,
    }
    plain_classes = (*plain.values(), datetime.timedelta, datetime.time)
    bounds: dict[str, Any] = {
        "ge": operator.ge,
        "gt": operator.gt,
        "le": operator.le,
        "lt": operator.lt,
        "min_length": lambda value, bound: len(value) >= bound,
        "max_length": lambda value, bound: len(value) <= bound,
    }
    harmless = {
        "type",
        "ref",
        "metadata",
        "serialization",
        "strict",
        "microseconds_precision",
        "items_schema",
        "keys_schema",
        "values_schema",
    }

    def refuse() -> Any:
        raise outside.bare(ValidationError)

    def all_valid(parts: list[tuple[Check, Any]], state: Any) -> Any:
        """pydantic goes on after a bad item, and so runs the validators of the later ones."""
        valid = []
        for check, part in parts:
            try:  # noqa: SIM105 (`suppress` would show frames of its own)
                valid.append(check(part, state))
            except ValidationError:
                pass
        return valid if len(valid) == len(parts) else refuse()

    def attributes_of(source: Any, keys_by_field: list[tuple[str, ...]]) -> dict[str, Any]:
        found = {}
        for keys in keys_by_field:
            for key in keys:
                try:
                    found[key] = getattr(source, key)
                    break
                except AttributeError:
                    pass
                except Exception:
                    outside.decline("validating an attribute that raises")
        return found

    def alters_plain_values(config: Any) -> bool:
        return any(key.startswith(("str_", "allow_inf")) for key in config)

    def is_taken_as_it_is(bound: Any, cls: type) -> bool:
        """pydantic converts a bound to the field's class, which may change its value."""
        is_small_int = type(bound) is int and abs(bound) <= 2**53
        return type(bound) is cls or (is_small_int and cls in (float, decimal.Decimal))

    class Schemas:
        """Turns a schema into a `Check`. It runs on the host, and the checks in the VM."""

        def __init__(self) -> None:
            self.definitions: dict[str, Any] = {}
            self.by_reference: dict[str, Check] = {}

        def check_of(self, schema: Any, config: Any) -> Check:
            kind = schema["type"]
            make = (
                self.function
                if kind.startswith("function-")
                else getattr(self, kind.replace("-", "_") + "_", None)
            )
            make = self.plain if kind in plain else make
            return (make and make(schema, config)) or self.real(schema, config)

        def real(self, schema: Any, config: Any) -> Check:
            whole = {"type": "definitions", "schema": schema, "definitions": list(self.definitions.values())}
            validate = outside.for_real(
                lambda value: SchemaValidator(whole, config).validate_python(value), "pydantic's validator"
            )
            return lambda value, state: validate(value)

        def bounded(self, schema: Any, config: Any, cls: Any, inner: Check | None = None) -> Check | None:
            if schema.keys() - harmless - bounds.keys() - {"pattern"}:
                return None
            if inner and schema.keys() & bounds.keys() and "'function-" in repr(schema):
                return None  # pydantic runs some of the items' validators before it looks at the length.
            real = self.real(schema, config)
            tests = tuple((bounds[key], schema[key]) for key in bounds if key in schema)
            if not all(
                is_taken_as_it_is(schema[key], cls) for key in ("ge", "gt", "le", "lt") if key in schema
            ):
                return None
            pattern = schema.get("pattern") and re.compile(schema["pattern"])

            def check(value: Any, state: Any) -> Any:
                value = float(value) if cls is float and type(value) is int and abs(value) < 2**53 else value
                if type(value) is not cls:
                    return refuse() if value is None else real(value, state)
                if cls is datetime.datetime and any(
                    (value.tzinfo is None) != (bound.tzinfo is None) for _, bound in tests
                ):
                    return real(value, state)
                if cls is decimal.Decimal and not value.is_finite():
                    refuse()
                if pattern:
                    outside.mark("a pattern of pydantic's was matched as `re` would")
                if not all(test(value, bound) for test, bound in tests) or (
                    pattern and not pattern.search(value)
                ):
                    refuse()
                if cls is str and (tests or pattern):
                    try:
                        value.encode()
                    except UnicodeEncodeError:
                        refuse()
                return inner(value, state) if inner else value

            return check

        def plain(self, schema: Any, config: Any) -> Check | None:
            return (
                None if alters_plain_values(config) else self.bounded(schema, config, plain[schema["type"]])
            )

        def any_(self, schema: Any, config: Any) -> Check:
            return lambda value, state: value

        def list_(self, schema: Any, config: Any) -> Check | None:
            item = self.check_of(schema.get("items_schema", {"type": "any"}), config)
            return self.bounded(
                schema, config, list, lambda value, state: all_valid([(item, each) for each in value], state)
            )

        def dict_(self, schema: Any, config: Any) -> Check | None:
            key, item = (
                self.check_of(schema.get(name, {"type": "any"}), config)
                for name in ("keys_schema", "values_schema")
            )

            def check(value: Any, state: Any) -> Any:
                parts = all_valid(
                    [part for pair in value.items() for part in zip((key, item), pair, strict=True)], state
                )
                return {parts[at]: parts[at + 1] for at in range(0, len(parts), 2)}

            return self.bounded(schema, config, dict, check)

        def nullable_(self, schema: Any, config: Any) -> Check:
            inner = self.check_of(schema["schema"], config)
            return lambda value, state: None if value is None else inner(value, state)

        def default_(self, schema: Any, config: Any) -> Check | None:
            return None if "on_error" in schema else self.check_of(schema["schema"], config)

        def literal_(self, schema: Any, config: Any) -> Check | None:
            expected, real = tuple(schema.get("expected") or schema["members"]), self.real(schema, config)
            classes = tuple(map(type, expected))
            if any(issubclass(cls, other) for cls in classes for other in classes if other is not cls):
                return None  # A plain value may stand for an enum's member that equals it.
            if float in classes or {int, bool} <= set(classes):  # An equal value may be taken for one.
                return None
            if any(issubclass(cls, enum.Flag) for cls in classes):  # It has more values than members.
                return None
            return lambda value, state: (
                real(value, state) if type(value) not in classes else value if value in expected else refuse()
            )

        enum_ = literal_

        def union_(self, schema: Any, config: Any) -> Check | None:
            choices = [each[0] if type(each) is tuple else each for each in schema["choices"]]
            # A choice that comes before the exact one may take the value first, and change it.
            may_change = any(mark in repr(choices) for mark in ("'function-", "'definition-ref'")) or any(
                each["type"] in plain and each.keys() - harmless - bounds.keys() for each in choices
            )
            if may_change or alters_plain_values(config):
                return None
            exact = tuple(plain[each["type"]] for each in choices if each["type"] in plain and len(each) == 1)
            exact += tuple(each["cls"] for each in choices if each["type"] == "model")
            real = self.real(schema, config)
            return lambda value, state: (
                value
                if type(value) in exact and schema.get("mode") != "left_to_right"
                else real(value, state)
            )

        def definitions_(self, schema: Any, config: Any) -> Check:
            self.definitions |= {each["ref"]: each for each in schema["definitions"]}
            return self.check_of(schema["schema"], config)

        def definition_ref_(self, schema: Any, config: Any) -> Check:
            name, known = schema["schema_ref"], self.by_reference
            if name not in known:
                known[name] = self.any_(schema, config)  # The definition may lead back here.
                known[name] = self.check_of(self.definitions[name], config)
            return lambda value, state: known[name](value, state)

        def function(self, schema: Any, config: Any) -> Check:
            when, function = schema["type"].removeprefix("function-"), schema["function"]["function"]
            inner = self.check_of(schema.get("schema", {"type": "any"}), config)
            takes_state = schema["function"]["type"] != "no-info"

            def call(state: Any, *args: Any) -> Any:
                if takes_state:
                    state.config = config or None
                try:
                    return function(*args, state) if takes_state else function(*args)
                except (ValueError, AssertionError):
                    return refuse()
                except (PydanticOmit, PydanticUseDefault):
                    outside.decline("a validator that has its value left out")

            def check(value: Any, state: Any) -> Any:
                if when == "wrap":
                    return call(state, value, lambda given: inner(given, state))
                return (
                    call(state, inner(value, state)) if when == "after" else inner(call(state, value), state)
                )

            return check

        def model_(self, schema: Any, config: Any) -> Check | None:
            cls, config = schema["cls"], schema.get("config", {})
            if schema.get("root_model") or config.get("revalidate_instances", "never") != "never":
                return None
            inner, finish, has_own_start = (
                self.check_of(schema["schema"], config),
                schema.get("post_init"),
                schema.get("custom_init"),
            )

            def check(value: Any, state: Any) -> Any:
                made, state.made = state.made, None
                if made is None and isinstance(value, cls):
                    return value
                if made is None and has_own_start and isinstance(value, dict):
                    outside.mark("the errors of a nested model's own constructor were not converted")
                    return cls(**value)
                fields, extra, given = inner(value, State(None, state.from_attributes, state.mode))
                made = cls.__new__(cls) if made is None else made
                if vars(made):
                    outside.decline("validating into a model that has attributes")
                vars(made).update(fields)
                for name, part in (("extra", extra), ("fields_set", given), ("private", None)):
                    object.__setattr__(made, f"__pydantic_{name}__", part)
                try:
                    if finish:
                        getattr(made, finish)(None)
                except (ValueError, AssertionError):
                    refuse()
                return made

            return check

        def model_fields_(self, schema: Any, config: Any) -> Check | None:
            aliases = [field.get("validation_alias", name) for name, field in schema["fields"].items()]
            extras = schema.get("extra_behavior") or config.get("extra_fields_behavior")
            has_plain_aliases = all(type(alias) is str for alias in aliases)
            if extras == "allow" or not has_plain_aliases or config.get("validate_by_alias") is False:
                return None
            by_name = config.get("validate_by_name") or config.get("populate_by_name")
            fields = tuple(
                (
                    name,
                    (alias, name) if by_name else (alias,),
                    self.check_of(field["schema"], config),
                    self.default_of(field["schema"], config),
                )
                for alias, (name, field) in zip(aliases, schema["fields"].items(), strict=True)
            )
            if by_name and extras == "forbid":  # A field that is given twice is an extra one.
                return None
            data_takers = tuple(
                name
                for name, field in schema["fields"].items()
                if field["schema"].get("default_factory_takes_data")
            )
            reads_attributes = config.get("from_attributes")

            def check(value: Any, state: Any) -> Any:
                if type(value) is not dict:
                    if isinstance(value, collections.abc.Mapping):
                        outside.decline("validating a mapping that is no plain dict")
                    may_read = reads_attributes if state.from_attributes is None else state.from_attributes
                    if not may_read or type(value).__module__ in ("builtins", "datetime", "collections"):
                        refuse()
                    value = attributes_of(value, [keys for _, keys, _, _ in fields])
                state.data = {}
                given, is_valid = (
                    [],
                    extras != "forbid" or all(any(key in keys for _, keys, _, _ in fields) for key in value),
                )
                for name, keys, inner, default in fields:
                    found = [key for key in keys if key in value]
                    given += [name] * bool(found)
                    state.field_name = name
                    if not (found or is_valid) and name in data_takers:
                        outside.decline("a default that is made from fields that are not valid")
                    try:
                        state.data[name] = inner(value[found[0]], state) if found else default(state)
                    except ValidationError:
                        is_valid = False
                return (state.data, None, set(given)) if is_valid else refuse()

            return check

        def default_of(self, schema: Any, config: Any) -> Callable[[Any], Any]:
            if schema["type"] != "default":
                return lambda state: refuse()
            factory, value = schema.get("default_factory"), schema.get("default")
            is_checked = schema.get("validate_default", config.get("validate_default"))
            inner = self.check_of(schema["schema"] if is_checked else {"type": "any"}, config)
            if factory is None:
                try:
                    hash(value)
                except TypeError:
                    return lambda state: inner(copy.deepcopy(value), state)
                return lambda state: inner(value, state)
            takes_data = schema.get("default_factory_takes_data")
            return lambda state: inner(factory(state.data) if takes_data else factory(), state)

    class State:
        """It is also the `info` that a validator may ask for."""

        context, config, field_name = None, None, None

        def __init__(self, made: Any, from_attributes: Any, mode: str) -> None:
            self.made, self.from_attributes, self.mode = made, from_attributes, mode
            self.data: Any = None

    checks: dict[int, tuple[Any, Check]] = {}

    @outside.on_host
    def check_for(validator: Any) -> Check:
        if id(validator) not in checks:
            schema, config = validator.__reduce__()[1][:2]
            checks[id(validator)] = validator, Schemas().check_of(schema, config or {})
        return checks[id(validator)][1]

    def validate(
        validator: Any,
        value: Any,
        mode: str,
        /,
        *,
        self_instance: Any = None,
        from_attributes: Any = None,
        **options: Any,
    ) -> Any:
        if any(option is not None for name, option in options.items() if name != "strict"):
            outside.decline("validating with such options")
        if options.get("strict") is not None and options["strict"] is not False:
            outside.mark("strict validation was taken for the usual kind")
        return check_for(validator)(value, State(self_instance, from_attributes, mode))

    @outside.models(SchemaValidator, "validate_python")
    def validate_object(validator: Any, value: Any, /, **options: Any) -> Any:
        return validate(validator, value, "python", **options)

    @outside.models(SchemaValidator, "validate_json")
    def validate_text(validator: Any, text: Any, /, **options: Any) -> Any:
        document = outside.as_document(text)
        if document is None:
            return SchemaValidator.validate_json(validator, text, **options)
        return validate(validator, document[0], "json", **options) if document else refuse()

    @outside.on_host
    def plainly_dumped(cls: Any) -> tuple[str, ...] | None:
        text = repr(cls.__pydantic_core_schema__)
        has_own_way = "serialization" in text or "'computed-field'" in text or "serialize_by_alias" in text
        has_own_way |= cls.__pydantic_root_model__ or repr(pydantic.BaseModel) in text
        return None if has_own_way or cls.model_config.get("extra") == "allow" else tuple(cls.model_fields)

    @outside.on_host
    def is_declared(owner: Any, name: str, cls: Any) -> bool:
        """Whether a field's annotation names the class. Assigning to a field does not check that."""
        annotations = [owner.model_fields[name].annotation]
        for annotation in annotations:
            annotations += typing.get_args(annotation)
        models = [each for each in annotations if isinstance(each, type(pydantic.BaseModel))]
        return cls in models or not models

    def dumped(value: Any, *how: Any) -> Any:
        owner, name, only_set, no_none = how
        if isinstance(value, pydantic.BaseModel):
            if type(value).__bases__ != (pydantic.BaseModel,) or not is_declared(owner, name, type(value)):
                outside.mark("a nested model was dumped with all its fields, whichever class was declared")
            return dump(value, exclude_unset=only_set, exclude_none=no_none)
        if type(value) in (list, tuple, set):
            return type(value)([dumped(each, *how) for each in value])
        if type(value) is dict:
            return {key: dumped(each, *how) for key, each in value.items()}
        if type(value) not in plain_classes and not isinstance(value, enum.Enum):
            outside.mark("a field of such a class was dumped as it is")
        return value

    @outside.on_host
    def always_given(cls: Any) -> tuple[str, ...]:
        """The optional fields that an input may never leave out. With validators, it tries each unset."""
        if "'function-" in repr(cls.__pydantic_core_schema__):
            return ()
        return tuple(name for name, field in cls.model_fields.items() if not field.is_required())

    @outside.models(types.SimpleNamespace(getter=vars(pydantic.BaseModel)["model_fields_set"].fget), "getter")
    def fields_set(model: Any) -> Any:
        if any(name in model.__pydantic_fields_set__ for name in always_given(type(model))):
            outside.mark("a model that is an input was tried only with all its fields set")
        return model.__pydantic_fields_set__

    dump_defaults = dict(pydantic.BaseModel.model_dump.__kwdefaults__ or {})

    @outside.models(pydantic.BaseModel, "model_dump")
    def dump(
        model: Any,
        *,
        mode: str = "python",
        exclude: Any = None,
        exclude_unset: bool = False,
        exclude_none: bool = False,
        **options: Any,
    ) -> Any:
        names = plainly_dumped(type(model))
        flags = (exclude_unset, exclude_none, options.pop("warnings", True))
        is_listed = exclude is None or (type(exclude) in (set, list, tuple) and "__all__" not in exclude)
        if not is_listed or any(type(flag) is not bool for flag in flags):
            outside.decline("dumping with such options")
        has_options = any(
            name not in dump_defaults
            or (each is not dump_defaults[name] and (name, each) != ("by_alias", False))
            for name, each in options.items()
        )
        if names is None or mode != "python" or has_options:
            outside.decline("dumping such a model")
        if exclude_unset:
            outside.mark("a model that is an input was tried only with all its fields set")
        kept = [
            name
            for name in vars(model)
            if name in names
            and name not in (exclude or ())
            and (not exclude_unset or name in model.__pydantic_fields_set__)
        ]
        values = {name: vars(model)[name] for name in kept}
        return {
            name: dumped(value, type(model), name, exclude_unset, exclude_none)
            for name, value in values.items()
            if value is not None or not exclude_none
        }


ADAPTER = Adapter(stand_ins=_stand_ins, shape=shape_of_model)

"""Django: starting it, and the inputs that are its model instances and requests."""

from __future__ import annotations

import datetime
import decimal
import functools
import os
import re
import sqlite3  # noqa: F401 (Django cannot start twice, so an app's database must be replaced the first time)
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, get_args

from svm.languages.python.adapters.rows import Row, column, untried_column
from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.outside_world import Outside
from svm.languages.python.host.signatures import annotations_of
from svm.languages.python.inputs.basic import NONE, OneOf, Unknown
from svm.languages.python.inputs.made import Made
from svm.languages.python.inputs.objects import Member
from svm.languages.python.inputs.outside_text import ASSUMED_OF_TEXT, OUTSIDE_TEXT
from svm.languages.python.inputs.subclasses import Types
from svm.languages.python.target.callee import Callee
from svm.languages.python.values.base import MISSING, fields_of, force
from svm.languages.python.values.shapes import Lazy, Place, Shape
from svm.languages.python.values.views import View
from svm.machine.svm import SVM
from svm.terms.term import Value

_SETTINGS = "DJANGO_SETTINGS_MODULE"
_NAMING_OF_SETTINGS = re.compile(rf"""{_SETTINGS}['"],\s*['"]([\w.]+)""")
_CLASSES_OF_FIELDS = {
    "Integer|Auto": int,
    "Boolean": bool,
    "DateTime": datetime.datetime,
    "Date": datetime.date,
    "Duration": datetime.timedelta,
    "Decimal": decimal.Decimal,
    "Float": float,
    "UUID": uuid.UUID,
    "Binary": bytes,
    "JSON": Any,
    "Char|Text|Slug|IPAddress|FilePath": str,
}
"""By a part of a field's internal type. A field of any other type is tried only with its default."""
_METHODS = Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]


def _start(folders: tuple[str, ...]) -> None:
    import django
    from django.conf import settings

    if named := _settings_module(folders):
        os.environ.setdefault(_SETTINGS, named)
    if settings.configured or _SETTINGS in os.environ:
        django.setup()
        _warm_up()


def _start_text(folders: tuple[str, ...]) -> list[str]:
    named = _settings_module(folders)
    naming = [f"os.environ.setdefault({_SETTINGS!r}, {named!r})"] if named else []
    return [*naming, "importlib.import_module('django').setup()"]


def _settings_module(folders: tuple[str, ...]) -> str | None:
    """The one that the environment or `manage.py` names."""
    scripts = (Path(folder, "manage.py") for folder in folders)
    texts = (script.read_text(errors="replace") for script in scripts if script.is_file())
    named = (match[1] for text in texts if (match := _NAMING_OF_SETTINGS.search(text)))
    return os.environ.get(_SETTINGS) or next(named, None)


def _warm_up() -> None:
    """Django works much out on first use, which every path and every real run would have to do again."""
    from django.apps import apps
    from django.urls import get_resolver
    from django.utils.functional import cached_property

    models = apps.get_models(include_auto_created=True)
    holders = [model._meta for model in models] + [each for model in models for each in vars(model).values()]
    holders += [field for model in models for field in model._meta.get_fields()]
    for holder in holders:
        names = [
            name
            for cls in type(holder).__mro__
            for name, each in vars(cls).items()
            if type(each) is cached_property
        ]
        for name in names if type(holder).__module__.startswith("django.") else ():
            with suppress(Exception):
                getattr(holder, name)
    with suppress(Exception):
        get_resolver().reverse_dict  # noqa: B018


def _stand_ins(outside: Outside) -> None:
    import io
    import types

    import asgiref.local
    import django.http
    import django.template.loader
    import django.urls
    import django.utils.timezone
    import django.utils.translation

    @outside.core(
        "a request's parameters",
        django.http.QueryDict,
        "get getlist items values lists dict copy urlencode encoding",
        inner={"django": "_getlist _mutable _assert_mutable _encoding _encoding="},
    )
    class Query(django.http.QueryDict):  # type: ignore[misc]
        """Each key has one value, which is stored bare so that nothing has to list the keys."""

        _mutable = False

        def __init__(self, values: dict[str, str]) -> None:
            dict.__init__(self, values)

        def __iter__(self) -> Any:
            """`dict` and `**` would copy the bare values. With this, they ask for `keys`, which marks."""
            return dict.__iter__(self)

        def __getitem__(self, key: str) -> Any:
            if key not in self:
                raise django.utils.datastructures.MultiValueDictKeyError(key)
            return dict.__getitem__(self, key)

        def __repr__(self) -> str:
            outside.beyond("the text of a request's parameters")
            return dict.__repr__(self)

        def __eq__(self, other: object) -> Any:
            outside.decline("this operation on a request's parameters")

        __ne__ = __or__ = __ror__ = __ior__ = __eq__

        def _getlist(self, key: str, default: Any = None, force_list: bool = False) -> Any:
            return [self[key]] if key in self else [] if default is None else default

        def lists(self) -> Any:
            return iter([(key, [self[key]]) for key in self])

        def copy(self) -> Any:
            copied = django.http.QueryDict(mutable=True)
            for key in self:
                copied[key] = self[key]
            return copied

    def parameters(values: Any) -> Any:
        if not outside.is_real:
            return Query(values)
        real = Query(values).copy()
        real._mutable = False
        return real

    class Headers(django.http.request.HttpHeaders):  # type: ignore[misc]
        def __init__(self, variables: dict[str, str]) -> None:
            self.variables = variables

        def __getitem__(self, name: str) -> str:
            return self.variables[self.to_wsgi_name(name)]

        def __getattr__(self, name: str) -> Any:
            return getattr(django.http.request.HttpHeaders(self.variables), name)

    class Session(dict[str, object]):
        modified, session_key = False, "session"

        def flush(self) -> None:
            self.clear()

        def cycle_key(self, *args: Any) -> None:
            pass

        save = set_expiry = set_test_cookie = delete_test_cookie = cycle_key

    # A served request is of a subclass, and has been through middleware.
    exact, inner = "method GET POST COOKIES body", {"django": "_body"}
    outside.core("a request", object, exact, plausible="*", inner=inner)(django.http.HttpRequest)

    @outside.makes(django.http.HttpRequest)
    def request(
        cls: type = django.http.HttpRequest,
        method: str = "GET",
        GET: Any = (),
        POST: Any = (),
        META: Any = (),
        COOKIES: Any = (),
        session: Any = (),
        body: str = "",
        user: Any = None,
        **fields: Any,
    ) -> Any:
        made = django.http.HttpRequest.__new__(cls)
        made.method, made.path, made.path_info, made.resolver_match = method, "/", "/", None
        made.GET, made.POST = parameters(GET), parameters(POST if method == "POST" else {})
        made.FILES = parameters({})
        made.META = made.environ = dict(META)
        made.META.update(
            REQUEST_METHOD=method,
            SERVER_NAME="localhost",
            SERVER_PORT="80",
            REMOTE_ADDR="127.0.0.1",
            PATH_INFO="/",
        )
        made.headers, made.COOKIES, made.session = Headers(made.META), dict(COOKIES), Session(session)
        made._body, made.content_type, made.content_params = body.encode(), "", {}
        made._stream = io.BytesIO(made._body)
        made._messages, made._dont_enforce_csrf_checks = types.SimpleNamespace(add=lambda *args: None), True
        made.user = visitor if user is None else user
        for name, value in fields.items():
            setattr(made, name, value)
        return made

    visitor = None
    if django.apps.apps.ready and django.apps.apps.is_installed("django.contrib.auth"):
        from django.contrib.auth.models import AnonymousUser

        visitor = AnonymousUser()

    @outside.models(django.template.loader, "render_to_string")
    def render(template_name: Any, context: Any = None, request: Any = None, using: Any = None) -> Any:
        outside.mark("a template is rendered only in real runs")
        return django.utils.safestring.SafeString("")

    reverse_for_real = outside.for_real(django.urls.reverse, "reverse")

    @outside.models(django.urls, "reverse")
    def reverse(
        viewname: Any, urlconf: Any = None, args: Any = None, kwargs: Any = None, **options: Any
    ) -> Any:
        words = [str(each) for each in args or ()]
        return reverse_for_real(
            viewname, urlconf, words, {name: str(each) for name, each in (kwargs or {}).items()}, **options
        )

    # Connections, the language and the time zone are kept for each thread, which the VM does not model.
    @outside.models(django.utils.translation, "gettext")
    def untranslated(message: str) -> str:
        outside.note("no text is translated")
        if type(message) is not str or "\r" in message:
            outside.beyond("translating a carriage return, or what is no plain text,", True)
        return message

    as_at_the_start = outside.on_host(asgiref.local.Local.__getattr__)
    outside.models(asgiref.local.Local, "__getattr__")(lambda local, name: as_at_the_start(local, name))
    default_zone = outside.on_host(django.utils.timezone.get_default_timezone)
    outside.models(django.utils.timezone, "get_default_timezone")(lambda: default_zone())


def _base_named(cls: type, module: str, name: str) -> Any:
    return next((base for base in cls.__mro__ if (base.__module__, base.__name__) == (module, name)), None)


def _shape(types: Types, cls: Any) -> Shape | None:
    if (
        _base_named(cls, "django.db.models.base", "Model")
        and hasattr(cls, "_meta")
        and not cls._meta.abstract
    ):
        columns = functools.partial(_columns, types, cls)
        return types.once(("django", cls), lambda: _Instance(types, cls, columns, _has_loading_hook(cls)))
    base = _base_named(cls, "django.http.request", "HttpRequest")
    if base is None or base not in types.makers:
        return None
    cls = base if cls.__module__.startswith("django.") else cls
    types.notes[ASSUMED_OF_TEXT] = None
    types.notes[
        "a request goes from 127.0.0.1 to http://localhost/, with any parameters and cookies,"
        " but no upload, content type or repeated parameter; it is within Django's limits on size;"
        " its body holds text; its method is among"
        f" {', '.join(get_args(_METHODS))}; middleware has not changed any of these;"
        " the parameters are never handed to a base class, to `super` or to the `==` of another dict"
    ] = None
    return types.once(
        ("django", cls),
        lambda: Made(cls, types.makers[base], lambda: _parts(types, cls, base), lambda shape: None),
    )


def _has_loading_hook(cls: type) -> bool:
    own_classes = (base for base in cls.__mro__[:-1] if not base.__module__.startswith("django."))
    return any(name in vars(base) for base in own_classes for name in ("from_db", "__init__"))


def _parts(types: Types, cls: type, base: type) -> list[Member]:
    """What a request is made from. A subclass declares what its middleware adds."""
    text: Any = OUTSIDE_TEXT
    table = types.shape(dict[text, text], {})
    members = {
        "cls": Member("cls", OneOf(cls.__name__, [cls]), base),
        "method": Member("method", types.shape(_METHODS, {}), "GET"),
        **{name: Member(name, table, {}) for name in ("GET", "POST", "META", "COOKIES")},
        "session": Member("session", types.shape(dict[text, Any], {}), {}),
        "body": Member("body", OUTSIDE_TEXT, ""),
    }
    world = types.loaded.world
    with world.active(), suppress(Exception):
        user = world.import_module("django.contrib.auth").get_user_model()
        members["user"] = Member("user", types.union([types.shape(user, {}), NONE]), None)
    for owner in reversed(cls.__mro__[: cls.__mro__.index(base)]):
        for name, hint in annotations_of(owner).items():
            if not isinstance(shape := types.shape(hint, types.scope_of(owner)), Unknown):
                members[name] = Member(name, shape)
    return list(members.values())


def _class_of_values(field: Any) -> Any:
    """None if it is not known, as where the project's own field converts what the database gives."""
    if hasattr(field, "from_db_value") and not field.from_db_value.__module__.startswith("django."):
        return None
    kind = field.get_internal_type()
    return next((each for part, each in _CLASSES_OF_FIELDS.items() if re.search(part, kind)), None)


def _columns(types: Types, cls: Any) -> list[Member]:
    members = []
    has_zones = types.loaded.world.import_module("django.conf").settings.USE_TZ
    for field in cls._meta.concrete_fields:
        kind = field.get_internal_type()
        if field.is_relation:
            if not field.remote_field.parent_link:
                related = types.shape(field.related_model, {})
                members.append(
                    Member(field.name, types.union([related, NONE]) if field.null else related, None)
                )
        elif python_class := _class_of_values(field):
            member = column(
                types,
                field.name,
                python_class,
                default=MISSING if callable(field.default) and field.has_default() else field.get_default(),
                is_nullable=field.null,
                choices=tuple(value for value, _ in field.flatchoices)
                if 0 < len(field.flatchoices) < 50
                else (),
                lowest=1 if "Auto" in kind else 0 if "Positive" in kind else None,
                is_aware=has_zones and python_class is datetime.datetime,
            )
            members.append(member)
        else:
            members.append(
                untried_column(field.name, None if callable(field.default) else field.get_default())
            )
    return members


class _KeyOf(Shape):
    """A foreign key's own column, which follows from the related object."""

    def __init__(self, related: Shape, column: str) -> None:
        self.name, self._related, self._column = "int", related, column

    def create(self, svm: SVM, place: Place) -> Value:
        related = force(svm, self._related.value(place))
        return related and force(svm, fields_of(svm.memory, related)[self._column])

    def example(self, view: View, place: Place) -> Any:
        related = view.input(self._related, place)
        return related and related.kwargs.get(self._column)


class _Instance(Row):
    cls: Any

    @functools.cached_property
    def _keys(self) -> dict[str, tuple[str, Shape]]:
        """By the name of a relation: its column's attribute and shape."""
        shapes = {member.name: member.shape for member in self.members}
        relations = (
            field for field in self.cls._meta.concrete_fields if field.is_relation and field.name in shapes
        )
        return {
            field.name: (field.attname, _KeyOf(shapes[field.name], field.target_field.attname))
            for field in relations
        }

    def attributes(self, svm: SVM, place: Place) -> dict[str, Value]:
        values = self.values(place)
        related = {name: values.pop(name) for name in self._keys}
        values |= {column: Lazy(shape, place.field(name)) for name, (column, shape) in self._keys.items()}
        for field in self.cls._meta.concrete_fields:
            if field.attname not in values:  # It is the link to a parent class's table.
                values[field.attname] = values.get(field.target_field.attname)
        state_class = vars(_base_named(self.cls, "django.db.models.base", "Model"))["__init__"].__globals__[
            "ModelState"
        ]
        values["_state"] = svm.create_object(state_class, {"fields_cache": force(svm, related)})
        return values


def _prepare_call(callee: Callee) -> None:
    module = callee.types.loaded.world.module("django.http")
    for parameter in callee.parameters:
        if parameter.name == "request" and parameter.annotation is parameter.empty and module is not None:
            callee.supplied["request"] = callee.types.shape(module.HttpRequest, {})


ADAPTER = Adapter(
    stand_ins=_stand_ins,
    shape=_shape,
    prepare_call=_prepare_call,
    start=_start,
    start_text=_start_text,
    usual=(
        "django.http.response.Http404",
        *(
            f"django.core.exceptions.{name}"
            for name in ("PermissionDenied", "SuspiciousOperation", "BadRequest")
        ),
    ),
)

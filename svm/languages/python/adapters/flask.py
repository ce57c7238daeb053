"""Flask's request and application contexts. No application is started: one stands in for the project's."""

from __future__ import annotations

import contextvars
import sys
from collections.abc import Iterator
from typing import Any, NoReturn

from svm.languages.python.adapters.flask_routes import follow_routes
from svm.languages.python.host.adapting import Adapter
from svm.languages.python.host.outside_world import Outside


def _stand_ins(outside: Outside) -> None:
    import contextvars
    import json
    import logging
    import sys

    import flask
    from werkzeug import datastructures, exceptions, wrappers

    text: Any = outside.TEXT
    methods = tuple(f"is a {name}" for name in ("POST", "GET", "PUT", "PATCH", "DELETE"))
    kinds = ("is JSON", "is not JSON")
    blank = wrappers.Request.from_values(environ_base={"REMOTE_ADDR": "127.0.0.1"})
    fixed = "url base_url url_root host host_url path full_path scheme is_secure remote_addr referrer"
    fixed += " authorization accept_languages accept_mimetypes user_agent files"
    fixed_values = {name: getattr(blank, name) for name in fixed.split()}
    usual_settings = {name: each for name, each in flask.Flask.default_config.items() if each is not None}
    usual_settings["LOGIN_DISABLED"] = False

    def ask(question: str, kind: Any, otherwise: Any, about: str | None = None) -> Any:
        """A real run may go further than the path did. It then finds the plainest request."""
        if outside.is_real and question.replace("{}", repr(about)) not in outside.answers:
            return otherwise
        return outside.answer(question, kind, about=about)

    def converted(value: str, default: Any, convert: Any) -> Any:
        try:
            return value if convert is None else convert(value)
        except ValueError:
            return default
        except TypeError:
            outside.decline("a converter that raises TypeError, which only some of Flask's releases catch,")

    @outside.core(
        "the fields of a request",
        datastructures.ImmutableMultiDict,
        "get to_dict",
        "keys values items getlist",
    )
    class Fields:
        def __init__(self, values: dict[str, str]) -> None:
            self.by_name = values

        def __contains__(self, name: str) -> bool:
            return name in self.by_name

        def __getitem__(self, name: str) -> str:
            if name not in self.by_name:
                raise exceptions.BadRequestKeyError(name)
            return self.by_name[name]

        def get(self, key: str, default: Any = None, type: Any = None) -> Any:
            return converted(self.by_name[key], default, type) if key in self.by_name else default

        def getlist(self, key: str) -> list[str]:
            return [self.by_name[key]] if key in self.by_name else []

        def to_dict(self) -> dict[str, str]:
            return dict(self.by_name)

        def __iter__(self) -> Iterator[str]:
            return iter(self.by_name)

        def __len__(self) -> int:
            return len(self.by_name)

        def __getattr__(self, name: str) -> Any:
            if name not in ("keys", "values", "items"):
                outside.decline("this use of a request's fields")
            return getattr(self.by_name, name)

    def fields(noun: str) -> Any:
        values = ask(f"the incoming request's {noun}", dict[text, text], {})
        return datastructures.ImmutableMultiDict(values) if outside.is_real else Fields(values)

    @outside.core("a request's headers", datastructures.Headers, "get")
    class Headers:
        def __contains__(self, name: str) -> bool:
            return bool(ask("the incoming request has the header {}", bool, False, name.lower()))

        def __getitem__(self, name: str) -> Any:
            if name not in self:
                outside.beyond("the error for a missing header", True)
                raise KeyError(name)
            return ask("the incoming request's header {}", text, "", name.lower())

        def get(self, key: str, default: Any = None, type: Any = None) -> Any:
            return converted(self[key], default, type) if key in self else default

        def __getattr__(self, name: str) -> Any:
            outside.decline("this use of a request's headers")

    @outside.core(
        "a request",
        flask.Request,
        "method args form cookies headers is_json get_json json",
        plausible=f"data get_data {fixed}",
    )
    class Request:
        __class__: Any = flask.Request
        is_json = property(lambda self: ask("the incoming request's type", kinds, kinds[0]) == kinds[0])
        json = property(lambda self: self.get_json())
        data = property(lambda self: self.get_data())

        @property
        def method(self) -> Any:
            method = ask("the incoming request", methods, methods[0])
            if method != methods[0]:
                outside.doubt("the route may not take this method")
            return method.removeprefix("is a ")

        def get_data(self, cache: bool = True, as_text: bool = False) -> Any:
            body = ask("the incoming request's text", text, "")
            return body if as_text else body.encode()

        def get_json(self, force: bool = False, silent: bool = False, cache: bool = True) -> Any:
            error: Any = exceptions.UnsupportedMediaType
            if "was_forced" in vars(self) and not force:
                outside.beyond("the JSON that a request has kept")
            if force:
                self.was_forced = True
            if force or self.is_json:
                try:
                    return json.loads(self.get_data(as_text=True))
                except ValueError:
                    error = exceptions.BadRequest
            if not silent:
                raise error()

        def __getattr__(self, name: str) -> Any:
            if name in ("args", "form", "cookies", "headers"):
                made = Headers() if name == "headers" else fields("query" if name == "args" else name)
                setattr(self, name, made)
                return made
            if name not in fixed_values:
                outside.decline(f"a request's {name}")
            return fixed_values[name]

    class Settings:
        """The application's own values are not known, and one that was made up would give false failures."""

        def __getitem__(self, name: str) -> Any:
            if name not in usual_settings:
                outside.decline(f"the application's setting {name}")
            return self.get(name, usual_settings[name])

        def get(self, name: str, default: Any = None) -> Any:
            if default is None:
                return self[name]
            outside.mark("the application's settings were taken to have their defaults")
            return default

        def __contains__(self, name: str) -> bool:
            return self[name] is not None

        def __getattr__(self, name: str) -> Any:
            outside.decline("this use of the application's settings")

    def unmade(*args: Any, **options: Any) -> str:
        outside.mark("Flask's templates, addresses and responses are not made")
        return "/"

    def response(*args: Any, **options: Any) -> Any:
        return flask.Response(unmade())

    class Json:
        def __getattr__(self, name: str) -> Any:
            if name != "response":
                outside.decline("the application's own JSON")
            return response

    class Logins:
        def unauthorized(self) -> NoReturn:
            raise exceptions.Unauthorized()

        def __getattr__(self, name: str) -> Any:
            outside.decline("this use of the login manager")

    class Application:
        __class__: Any = flask.Flask
        config, json, logger = Settings(), Json(), logging.getLogger("flask.app")
        aborter, url_for, login_manager = exceptions.Aborter(), staticmethod(unmade), Logins()
        redirect = make_response = staticmethod(response)
        ensure_sync = staticmethod(lambda function: function)

        def __getattr__(self, name: str) -> Any:
            outside.decline(f"the application's {name}")

    class Globals:
        """What the application's hooks would have put here is not known."""

        def __contains__(self, name: str) -> bool:
            outside.mark("flask.g was taken to start empty")
            return name in vars(self)

        def get(self, name: str, default: Any = None) -> Any:
            if name not in self:
                outside.doubt(f"a hook may have set g.{name}")
            return vars(self).get(name, default)

        def pop(self, name: str, default: Any = None) -> Any:
            return vars(self).pop(name) if name in self else default

        def __getattr__(self, name: str) -> Any:
            outside.decline(f"g.{name}, which a hook may have set,")

    @outside.core(
        "the session",
        flask.sessions.SecureCookieSession,
        "get pop clear setdefault update modified=",
        plausible="keys values items permanent=",
    )
    class Session(dict[str, object]):
        modified = permanent = False

        def __repr__(self) -> str:
            outside.beyond("the text of the session", True)
            return dict.__repr__(self)

    class Context:
        has_request = True

        def __getattr__(self, name: str) -> Any:
            if name == "session":
                made: Any = Session(ask("the incoming request's session", dict[text, object], {}))
            elif name in ("app", "g", "request"):
                made = {"app": Application, "g": Globals, "request": Request}[name]()
                if name != "request":
                    outside.beyond(f"Flask's `{name}`", True)
            else:
                outside.decline("this use of Flask's context")
            setattr(self, name, made)
            return made

    context = Context()
    variables = [each for each in vars(flask.globals).values() if type(each) is contextvars.ContextVar]
    for variable in variables if outside.is_real else ():
        outside.undo.callback(variable.reset, variable.set(context))

    @outside.models(contextvars.ContextVar, "get")
    def current(variable: Any, *default: Any) -> Any:
        """The program may have pushed a context of its own."""
        is_flasks = any(variable is each for each in variables)
        return contextvars.ContextVar.get(variable, *((context,) if is_flasks else default))

    outside.models(flask.helpers, "abort")(
        lambda code, *args, **options: exceptions.abort(code, *args, **options)
    )
    outside.stands_in(flask.templating, "render_template", "render_template_string")(unmade)
    outside.stands_in(flask.helpers, "flash")(lambda *args, **options: outside.mark("a flash is not kept"))

    login: Any = sys.modules.get("flask_login")
    if login is not None:

        @outside.stands_in(login.utils, "_get_user")
        def user() -> Any:
            outside.beyond("loading the current user", True)
            classes = user_classes()
            if len(classes) != 1:
                outside.decline("a user of such a class")
            if outside.answer("nobody is logged in", bool):
                return login.AnonymousUserMixin()
            return outside.answer("the current user", classes[0])

        user_classes = outside.on_host(lambda: tuple(login.UserMixin.__subclasses__()))


class _NoContext:
    """Flask takes this for a context, whose parts stop the run when they are used."""

    def __getattr__(self, name: str) -> _NoPart:
        return _NoPart()


class _NoPart:
    def _refuse(self, *args: object) -> NoReturn:
        raise Outside.Unanswered("Flask's request or application")

    __getattr__ = __setattr__ = __getitem__ = __setitem__ = __contains__ = __iter__ = _refuse


def _before_a_real_run() -> None:
    """With no context at all, Flask and its extensions would raise errors that no served request meets."""
    for each in vars(sys.modules["flask.globals"]).values():
        if type(each) is contextvars.ContextVar and each.get(None) is None:
            each.set(_NoContext())


ADAPTER = Adapter(
    stand_ins=_stand_ins,
    before_a_real_run=_before_a_real_run,
    prepare_call=follow_routes,
    assumption=(
        "Flask is serving a GET, POST, PUT, PATCH or DELETE with any query, form, cookies, headers, text and"
        " session, but no repeated parameter, within its limits on size;"
        " it accepts whatever a view returns or puts in the session;"
        " the application has a secret key, and Flask's own classes for requests, sessions, JSON and `abort`;"
        " nothing depends on the description or the cause of the errors that Flask raises"
    ),
)

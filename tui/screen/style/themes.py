"""The themes, and the style that each role has in them."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from rich.style import Style
from textual.theme import BUILTIN_THEMES, Theme

DARK, LIGHT, PLAIN = "symdb-dark", "symdb-light", "symdb-plain"

# Each role has a style in the dark theme, in the light theme, and under NO_COLOR.
_ROLES: dict[str, tuple[str, str, str]] = {
    "pane": ("#d3d9e6 on #141821", "#262c38 on #fbfbfd", "none"),
    "dialog": ("#d3d9e6 on #1b2130", "#262c38 on #ffffff", "none"),
    "bar": ("#d3d9e6 on #1f2636", "#262c38 on #e6e9f1", "none"),
    "cursor": ("on #2c3c5f", "on #d0dffb", "reverse"),
    "resting": ("on #212838", "on #e9edf5", "bold"),
    "here": ("on #3a3520", "on #fdf0c2", "bold"),
    "broken": ("on #43232b", "on #fddcdc", "bold"),
    "badge": ("bold #141821 on #7aa7ff", "bold #ffffff on #2a5fd0", "bold reverse"),
    "strong": ("bold", "bold", "bold"),
    "muted": ("#8a94aa", "#626b7e", "dim"),
    "faint": ("#4d566b", "#aab1c0", "dim"),
    "frame": ("#363f54", "#c3c9d6", "dim"),
    "accent": ("#7aa7ff", "#2a5fd0", "bold"),
    "key": ("bold #f0c674", "bold #985f00", "bold"),
    "changed": ("bold #f0c674", "bold #985f00", "bold underline"),
    "good": ("#8ed08a", "#1d7a35", "none"),
    "bad": ("#ff7b86", "#c4222f", "bold"),
    "warning": ("#f0c674", "#985f00", "none"),
    "special": ("#c9a0f5", "#7d3fc2", "none"),
    "value": ("#74d0d6", "#0a7380", "none"),
    "keyword": ("#c9a0f5", "#7d3fc2", "bold"),
    "function": ("#7aa7ff", "#2a5fd0", "none"),
    "type": ("#74d0d6", "#0a7380", "none"),
    "string": ("#8ed08a", "#1d7a35", "none"),
    "number": ("#f5a873", "#b04d0c", "none"),
    "comment": ("italic #76809a", "italic #6d7689", "dim"),
}
_COLUMNS = {DARK: 0, LIGHT: 1, PLAIN: 2}


@cache
def style_of(theme: str, roles: str) -> Style:
    """The style of space-separated roles; later ones win."""
    column = _COLUMNS.get(theme, 0)
    return Style.combine(Style.parse(_ROLES[role][column]) for role in roles.split())


def _coloured(name: str) -> Theme:
    def colour(role: str, background: bool = False) -> str:
        style = style_of(name, role)
        chosen = style.bgcolor if background else style.color
        assert chosen is not None
        return chosen.name

    return Theme(
        name,
        primary=colour("accent"),
        accent=colour("key"),
        warning=colour("warning"),
        error=colour("bad"),
        success=colour("good"),
        foreground=colour("pane"),
        background=colour("pane", background=True),
        surface=colour("dialog", background=True),
        panel=colour("bar", background=True),
        dark=name == DARK,
        variables={"text-muted": colour("muted")},
    )


THEMES = (
    _coloured(DARK),
    _coloured(LIGHT),
    replace(BUILTIN_THEMES["ansi-dark"], name=PLAIN),
)

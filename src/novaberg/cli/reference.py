"""Makes docs/reference.md from the settings and the commands: `make docs`."""

from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from typer.main import get_command

from novaberg.cli.main import app
from novaberg.settings import PREFIX, Settings

OPENING = """\
# Reference

`make docs` makes this page from the code. [Running](running.md) explains the basics.
"""
# Explained once, and not under every command.
COMMON = ("--user", "--character", "--json")


def reference() -> str:
    return "\n".join([OPENING, *_settings(), "", *_commands(), ""])


def _settings() -> Iterator[str]:
    yield from ("## Settings", "", f"|`{PREFIX}…`|meaning|default|", "|-|-|-|")
    for name, field in Settings.model_fields.items():
        is_plain = isinstance(field.default, str | int | float)
        default = f"`{field.default}`" if is_plain else ""
        default = default.lower() if isinstance(field.default, bool) else default
        yield f"|`{name.upper()}`|{field.description}|{default}|"


def _commands() -> Iterator[str]:
    yield from ("## Commands", "")
    yield "`--user` defaults to your login name and `--character` to `nova`. `--json` prints data."
    yield from ("", "|`novaberg …`|does|options|", "|-|-|-|")
    yield from _rows(get_command(app), [])


def _rows(command: Any, path: list[str]) -> Iterator[str]:
    below = getattr(command, "commands", {})
    if path and (not below or command.invoke_without_command):
        arguments = [one for one in command.params if one.param_type_name == "argument"]
        options = [one for one in command.params if one not in arguments]
        names = [one.name.upper() if one.required else f"[{one.name.upper()}]" for one in arguments]
        listed = "<br>".join(map(_option, (one for one in options if one.opts[0] not in COMMON)))
        common = " ".join(f"`{one.opts[0]}`" for one in options if one.opts[0] in COMMON)
        listed = "<br>".join(filter(None, [listed, common]))
        yield f"|`{' '.join([*path, *names])}`|{_cell(command.help)}|{listed}|"
    for name, one in sorted(below.items()):
        if not one.hidden:
            yield from _rows(one, [*path, name])


def _option(option: Any) -> str:
    kind = option.type_descriptor.annotation
    choices = ", ".join(f"`{one}`" for one in get_args(kind) if get_origin(kind) is Literal)
    names = "/".join([option.opts[0], *option.secondary_opts])
    return " ".join(filter(None, [f"`{names}`", _cell(option.help), choices]))


def _cell(text: str | None) -> str:
    return " ".join((text or "").split()).replace("|", "\\|")


if __name__ == "__main__":
    print(reference(), end="")

"""The command itself."""

from pathlib import Path
from typing import Annotated

import typer

from novaberg.cli.client import AsJson, Client
from novaberg.cli.importing.own_export import import_export, is_own_export
from novaberg.cli.output import plain, print_json
from novaberg.domain.errors import InvalidInputError


def import_(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="An export.")],
    user: Annotated[
        str | None, typer.Option("--user", "-u", help="Left out, the one that was exported.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Take in a user whom another instance exported."""
    if not is_own_export(file):
        raise InvalidInputError(f"{file} is no export. Give a file that `novaberg export` wrote.")
    result = import_export(Client(), file, user)
    print_json(result) if as_json else print(plain(f"Imported {result['user_id']}."))

"""`novaberg models`: the connectors and their models."""

from typing import Annotated

import typer
from rich.console import Console

from novaberg.cli.client import AsJson
from novaberg.cli.home import running_server
from novaberg.cli.output import print_json, print_table
from novaberg.settings import Settings, load_settings

app = typer.Typer(help="List connectors, fetch and examine their models.", no_args_is_help=True)


def settings_in_use() -> Settings:
    """The settings, with what the running server uses in place of what they leave open."""
    settings = load_settings()
    if server := running_server(settings.home):
        urls = settings.ollama_urls or server.ollama_urls
        return settings.model_copy(
            update={
                "connector": settings.connector or server.connector,
                "ollama_gpu_url": urls.get("gpu"),
                "ollama_cpu_url": urls.get("cpu"),
            }
        )
    return settings


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """Show every connector and its models."""
    from novaberg.ollama.choice import ConnectorChoice
    from novaberg.ollama.connectors import list_connectors

    settings = settings_in_use()
    connectors = list_connectors(settings.home)
    in_use = ConnectorChoice(settings.home, settings.connector).current().name
    if as_json:
        listed = [connector.model_dump(mode="json") for connector in connectors]
        print_json({"in_use": in_use, "connectors": listed})
        return
    rows = [
        (
            connector.name + (" (in use)" if connector.name == in_use else ""),
            ", ".join(dict.fromkeys(spec.name for spec in connector.models.values())),
            connector.description,
        )
        for connector in connectors
    ]
    print_table(("connector", "models", ""), rows)


@app.command()
def pull() -> None:
    """Fetch whichever models of the connector in use are missing."""
    from novaberg.cli.fetching import fetch_models
    from novaberg.ollama.choice import ConnectorChoice

    settings = settings_in_use()
    connector = ConnectorChoice(settings.home, settings.connector).current()
    fetch_models(connector, settings.ollama_urls, Console(highlight=False, markup=False))
    print(f"All models of `{connector.name}` are installed.")


@app.command()
def exam(
    sample: Annotated[
        int | None, typer.Option(min=1, help="Read only this many of the messages.")
    ] = None,
    connector: Annotated[
        str | None, typer.Option(help="Examine this connector instead of the one in use.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score how well the rules and the analysis model read facts."""
    from novaberg.cli.exam import run_exam
    from novaberg.ollama.choice import ConnectorChoice

    settings = settings_in_use()
    chosen = ConnectorChoice(settings.home, connector or settings.connector).current()
    run_exam(settings, chosen, sample, as_json)


@app.command(hidden=True)
def prepare_embedder() -> None:
    """Fetch the embedder unless it is there. `up` runs this."""
    from novaberg.cli.fetching import fetch_embedder
    from novaberg.ollama.errors import ModelError

    settings = load_settings()
    try:
        fetch_embedder(
            settings.embedder, settings.ollama_urls, Console(highlight=False, markup=False)
        )
    except ModelError as error:
        print(f"{error}\nUntil then, recall may search by keyword only.")

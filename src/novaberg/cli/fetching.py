"""Getting a connector's models onto their servers, with progress bars."""

from collections.abc import Callable, Mapping

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

from novaberg.ollama.connectors import MIN_CONTEXT_TOKENS, Connector, ModelSpec, Role
from novaberg.ollama.errors import ModelError
from novaberg.ollama.provision import missing_models, provide
from novaberg.settings import OLLAMA_PREFIX, Settings, default_cache


def progress_bars(console: Console) -> Progress:
    text = TextColumn("{task.description}", markup=False)
    return Progress(text, BarColumn(), DownloadColumn(), console=console, transient=True)


def fetch_models(
    connector: Connector,
    urls: Mapping[str, str],
    console: Console,
    on_step: Callable[[ModelSpec, str], None] = lambda spec, step: None,
) -> None:
    """The chat model comes first. `on_step` hears of each change worth telling."""
    for spec, url in missing_models(connector, urls):
        console.print(f"Fetching the model {spec.name} …")
        _fetch(spec, url, console, on_step)


def fetch_embedding_model(settings: Settings, console: Console) -> None:
    """For an embedder that Ollama serves. Without it recall still has keywords, so go on."""
    name = settings.embedder.removeprefix(OLLAMA_PREFIX)
    spec = ModelSpec(name=name, context=MIN_CONTEXT_TOKENS, family="embedder")
    try:
        fetch_models(
            Connector(name="embedder", models={Role.ANALYSIS: spec}), settings.ollama_urls, console
        )
    except ModelError as error:
        console.print(f"{error}\nUntil then, recall searches by keyword only.")


def _fetch(
    spec: ModelSpec, url: str, console: Console, on_step: Callable[[ModelSpec, str], None]
) -> None:
    told = None
    with progress_bars(console) as progress:
        task = progress.add_task(spec.name, total=None)

        def report(step: str, done: int, total: int) -> None:
            nonlocal told
            progress.update(task, description=step, completed=done, total=total or None)
            state = f"{step}, {100 * done // total}%" if total else step
            if state != told:
                told = state
                on_step(spec, state)

        provide(spec, url, default_cache(), report)

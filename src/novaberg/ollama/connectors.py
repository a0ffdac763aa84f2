"""Connectors: named sets of models, kept as TOML files."""

import tomllib
from enum import StrEnum
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from novaberg.domain.errors import SetupError

MIN_CONTEXT_TOKENS = 1024
DEFAULT_REPLY_TOKENS = 1024

_FileName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$")]


class Role(StrEnum):
    CHAT = "chat"
    ANALYSIS = "analysis"
    WORDING = "wording"

    @property
    def queue(self) -> str:
        return "gpu" if self is Role.CHAT else "cpu"


class _Data(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Sampling(_Data):
    """Whatever is left unset keeps the model's own default."""

    temperature: float | None = Field(default=None, ge=0)
    top_p: float | None = Field(default=None, gt=0, le=1)
    top_k: int | None = Field(default=None, ge=0)
    min_p: float | None = Field(default=None, ge=0, le=1)
    repeat_penalty: float | None = Field(default=None, gt=0)
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    seed: int | None = None
    stop: tuple[str, ...] | None = None

    def overridden_by(self, other: "Sampling") -> "Sampling":
        return self.model_copy(update=other.model_dump(exclude_none=True))


class HuggingFaceSource(_Data):
    """Safetensors weights that are imported instead of pulled from Ollama's library."""

    repository: str = Field(pattern=r"^[\w.-]+/[\w.-]+$")
    revision: str = "main"
    files: tuple[str, ...] = Field(min_length=1)
    modelfile: Literal["chatml"] = "chatml"
    quantize: str | None = None


class ModelSpec(_Data):
    name: str = Field(pattern=r"^\S+$")
    context: int = Field(ge=MIN_CONTEXT_TOKENS)
    family: _FileName
    provider: Literal["ollama"] = "ollama"
    think: bool = False
    sampling: Sampling = Sampling()
    source: HuggingFaceSource | None = None


class Connector(_Data):
    name: _FileName
    description: str = ""
    models: dict[Role, ModelSpec] = Field(default_factory=dict)
    reads_facts: bool = False
    reply_tokens: int = Field(default=DEFAULT_REPLY_TOKENS, gt=0)

    def spec(self, role: Role) -> ModelSpec | None:
        return self.models.get(role)

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        contexts: dict[str, int] = {}
        for role, spec in self.models.items():
            expected = contexts.setdefault(canonical_name(spec.name), spec.context)
            if spec.context != expected:
                raise ValueError(
                    f"models.{role}.context: expected {expected} as in the other roles of "
                    f"{spec.name} (a change reloads the model), got {spec.context}"
                )
            if self.reply_tokens > spec.context // 2:
                raise ValueError(
                    f"reply_tokens: expected at most {spec.context // 2} (half the context of "
                    f"{spec.name}), got {self.reply_tokens}"
                )
        return self


def canonical_name(model: str) -> str:
    """The form in which two spellings of one Ollama model are equal."""
    tagged = ":" in model.rpartition("/")[2]
    return (model if tagged else f"{model}:latest").lower()


def load_connector(name: str, home: Path) -> Connector:
    """The operator's `HOME/connectors/NAME.toml`, or else the packaged connector."""
    known = _connector_files(home)
    if name not in known:
        raise SetupError(
            f"NOVABERG_CONNECTOR: expected one of {', '.join(known)}, got {name!r}. "
            f"Choose one of them, or add your own in {home / 'connectors'}."
        )
    return _read(name, known[name])


def list_connectors(home: Path) -> list[Connector]:
    """Every connector, sorted by name."""
    return [_read(name, file) for name, file in _connector_files(home).items()]


def _connector_files(home: Path) -> dict[str, Traversable]:
    folders = (files("novaberg.ollama") / "presets", home / "connectors")
    found = {
        file.name.removesuffix(".toml"): file
        for folder in folders
        if folder.is_dir()
        for file in folder.iterdir()
        if file.name.endswith(".toml") and not file.name.startswith(".")
    }
    return dict(sorted(found.items()))


def _read(name: str, file: Traversable) -> Connector:
    try:
        data = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise SetupError(f"{file} cannot be read as TOML: {error}. Fix or remove it.") from None
    try:
        return Connector.model_validate({**data, "name": name})
    except ValidationError as error:
        problems = "; ".join(_describe(problem) for problem in error.errors())
        raise SetupError(f"{file}: {problems}. Fix or remove the file.") from None


def _describe(problem: ErrorDetails) -> str:
    key = ".".join(str(part) for part in problem["loc"] if part != "[key]")
    if not key:
        return problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "missing":
        return f"{key}: expected a value, got none"
    if problem["type"] == "extra_forbidden":
        return f"{key}: unknown key"
    expected = problem["msg"].replace("Input should be", "expected")
    return f"{key}: {expected}, got {problem['input']!r}"

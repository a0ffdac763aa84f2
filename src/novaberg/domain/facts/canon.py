"""The canon: which relations exist, and what they may connect."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files
from string import Template

from pydantic import Field

from novaberg.domain.events.envelope import Value
from novaberg.domain.facts.proposals import EntityType
from novaberg.domain.text.language import Language

HAS_TYPE = "has_type"
IS_A = "is_a"


class Relation(Value):
    """The fields are explained in `canon.toml`."""

    name: str = Field(pattern=r"^[a-z][a-z0-9_]{0,49}$")
    subjects: tuple[EntityType, ...] | None = None
    object: EntityType | None = None
    single_valued: bool = False
    opposite: str | None = None
    kin: bool = False
    wording: dict[Language, str] = Field(default_factory=dict)
    cues: str = ""

    def sentence(self, language: Language, subject: str, object_: str) -> str:
        plain = f"$subject {self.name.replace('_', ' ')} $object"
        return Template(self.wording.get(language, plain)).safe_substitute(
            subject=subject, object=object_
        )


Canon = Mapping[str, Relation]

BUILT_IN: Canon = {
    name: Relation(name=name, **fields)
    for name, fields in tomllib.loads(
        (files(__package__) / "canon.toml").read_text("utf-8")
    ).items()
}

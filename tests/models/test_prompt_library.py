import pytest

from novaberg.domain.errors import SetupError
from novaberg.prompts import Prompts, library

WHERE = {"language": "de", "family": "qwen", "connector": "laptop"}


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setattr(library, "_PACKAGED", tmp_path / "packaged")

    def write_(path, text):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text, encoding="utf-8")

    return write_


def test_each_file_overrides_those_before_it(tmp_path, write):
    digests = set()
    for path in (
        "packaged/default/greet.en.txt",
        "packaged/connector/laptop/greet.en.txt",
        "packaged/default/greet.txt",
        "packaged/default/greet.de.txt",
        "prompts/default/greet.de.txt",
        "packaged/model/qwen/greet.de.txt",
        "prompts/model/qwen/greet.txt",
        "packaged/connector/laptop/greet.de.txt",
        "prompts/connector/laptop/greet.de.txt",
    ):
        write(path, path + "\n")
        prompts = Prompts(tmp_path)
        assert prompts.block("greet", **WHERE) == path
        assert prompts.digest("greet", **WHERE) not in digests
        digests.add(prompts.digest("greet", **WHERE))


def test_a_regional_language_uses_its_base(tmp_path, write):
    write("packaged/default/greet.de.txt", "Grüß dich")

    assert Prompts(tmp_path).block("greet", **WHERE | {"language": "de-AT"}) == "Grüß dich"


def test_values_are_never_read_as_templates(tmp_path, write):
    write("packaged/default/greet.txt", '$name said $text for $5 {"a": 1}')

    block = Prompts(tmp_path).block("greet", **WHERE, name="$text", text="${name} $$ \\1")

    assert block == '$text said ${name} $$ \\1 for $5 {"a": 1}'


def test_a_missing_value_names_the_file(tmp_path, write):
    write("prompts/default/greet.txt", "Hello $nmae")

    with pytest.raises(SetupError, match=r"greet\.txt uses \$nmae.*name"):
        Prompts(tmp_path).block("greet", **WHERE, name="Tova")


def test_a_missing_block_is_an_error(tmp_path, write):
    with pytest.raises(SetupError, match="no prompt block 'greet'"):
        Prompts(tmp_path).block("greet", **WHERE)

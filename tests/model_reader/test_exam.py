import json

import pytest
from typer.testing import CliRunner

from novaberg.cli.main import app
from novaberg.domain.reader.scoring import load_cases
from novaberg.ollama.errors import ModelMissingError
from tests.model_reader.support import answer, asked_about, fact, proposing
from tests.support.instance import write_connectors


@pytest.fixture
def exam(model, tmp_path):
    write_connectors(tmp_path)
    env = {"NOVABERG_HOME": str(tmp_path), "NOVABERG_OLLAMA_GPU_URL": model.url}

    def run(*options):
        arguments = ["models", "exam", *options]
        return CliRunner().invoke(app, arguments, env=env, catch_exceptions=False).stdout

    return run


def labels():
    return {
        case.text: answer(*(fact(*triple, case.text) for triple in case.facts))
        for case in load_cases()
    }


def test_with_no_model_the_rules_are_scored_alone(exam, model):
    printed = exam("--connector", "none", "--sample", "10")

    assert [line.split()[:2] for line in printed.splitlines()[1:3]] == [
        ["rules", "de"],
        ["rules", "en"],
    ]
    assert "reads_facts = false" in printed
    assert model.requests == []


def test_a_model_that_knows_the_labels_gets_past_the_guards_and_may_write(exam, model):
    model.respond = proposing(labels())

    result = json.loads(exam("--connector", "thinker", "--json"))

    assert result["scores"].keys() == {"rules", "model", "both"}
    assert all(score["recall"] > 0.85 for score in result["scores"]["model"].values())
    assert result["advice"]["reads_facts"]


def test_the_sample_is_balanced_and_the_same_each_time(exam, model):
    model.respond = proposing({})

    first, _ = (json.loads(exam("--connector", "thinker", "--sample", "6", "--json")) for _ in "12")

    assert first["messages"] == {"de": 3, "en": 3}
    assert asked_about(model)[:6] == asked_about(model)[6:]
    assert (first["failed_calls"], first["advice"]["reads_facts"]) == (0, False)


def test_failed_calls_are_counted_and_a_missing_model_stops_the_exam(exam, model):
    model.respond = lambda request: '{"triples": []}'
    result = json.loads(exam("--connector", "thinker", "--sample", "2", "--json"))
    assert result["failures"] == {"bad_output": 2}
    assert not result["advice"]["reads_facts"]

    model.models = set()
    with pytest.raises(ModelMissingError, match="ollama pull"):
        exam("--connector", "thinker")

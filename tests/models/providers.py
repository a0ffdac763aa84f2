"""Connector files for each provider, pointed at a scripted server."""

KEY_ENV, KEY = "PROVIDER_TEST_KEY", "sk-hunter2"
SDK_PROVIDERS = ("openai", "openrouter", "anthropic")
PROVIDERS = ("ollama", *SDK_PROVIDERS)
ROLES = ("chat", "analysis", "wording")


def model_table(role, provider, url, more="", name="scripted"):
    own = {
        "ollama": "",
        "openai": f'url = "{url}/v1"\nkey_env = "{KEY_ENV}"',
        "openrouter": f'url = "{url}/v1"\nkey_env = "{KEY_ENV}"\n'
        'route = { provider = "deepinfra", quantization = "fp8" }',
        "anthropic": f'url = "{url}"\nkey_env = "{KEY_ENV}"',
    }[provider]
    return (
        f'[models.{role}]\nname = "{name}"\nfamily = "scripted"\ncontext = 16384\n'
        f'provider = "{provider}"\n{own}\n{more}\n'
    )


def write_connector(home, text, name="attic"):
    (home / "connectors").mkdir(exist_ok=True, parents=True)
    (home / "connectors" / f"{name}.toml").write_text(text)
    return name

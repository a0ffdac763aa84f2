"""The `novaberg` command."""

"""The servers that a role can use besides Ollama, and which one it does use."""

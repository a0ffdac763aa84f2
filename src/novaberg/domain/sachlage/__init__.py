"""The rules of the Sachlage, the running picture of what the talk is about."""

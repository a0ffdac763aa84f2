"""`novaberg demo`."""

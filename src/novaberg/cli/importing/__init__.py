"""`novaberg import`."""

"""Events and pure rules. No I/O and no clock."""

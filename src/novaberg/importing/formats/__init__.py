"""From the records of each front end to what was said."""

"""The model reader: a model proposes facts, and code checks them against the person's words."""

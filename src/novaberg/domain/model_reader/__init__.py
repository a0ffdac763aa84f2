"""The model reader: a model proposes facts, and code checks them against the person's words."""

# The canon and the events import each other, which works only if the events come first.
import novaberg.domain.events  # noqa: F401

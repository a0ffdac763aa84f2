"""The chores of the living memory."""

from novaberg.workers.chore import Chore
from novaberg.workers.living.promotion import PROMOTE
from novaberg.workers.living.rating import RATE_BY_MODEL, RATE_BY_RULES
from novaberg.workers.living.use import WEIGH_USE

CHORES: tuple[Chore, ...] = (RATE_BY_RULES, RATE_BY_MODEL, PROMOTE, WEIGH_USE)

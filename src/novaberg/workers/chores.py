"""Every chore, each of which is a Dramatiq actor."""

from novaberg.workers import model_reading, sachlage
from novaberg.workers.embedding import EMBED
from novaberg.workers.living.promotion import PROMOTE
from novaberg.workers.living.rating import RATE_BY_MODEL, RATE_BY_RULES
from novaberg.workers.living.use import WEIGH_USE
from novaberg.workers.pixie.delivery import DELIVER
from novaberg.workers.reading import READ_BY_RULES
from novaberg.workers.services import library
from novaberg.workers.services.schedules import SCHEDULED
from novaberg.workers.summary import SUMMARISE
from novaberg.workers.turn.run import ANSWER

CHORES = {
    chore.name: chore
    for chore in (
        ANSWER,
        DELIVER,
        READ_BY_RULES,
        EMBED,
        SUMMARISE,
        *model_reading.CHORES,
        *sachlage.CHORES,
        RATE_BY_RULES,
        RATE_BY_MODEL,
        PROMOTE,
        WEIGH_USE,
        *library.CHORES,
        SCHEDULED,
    )
}

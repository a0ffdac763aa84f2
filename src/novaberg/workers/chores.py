"""Every chore, each of which is a Dramatiq actor."""

from novaberg.workers import living, model_reading, sachlage
from novaberg.workers.embedding import EMBED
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
        *living.CHORES,
        *library.CHORES,
        SCHEDULED,
    )
}

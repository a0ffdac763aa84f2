"""Listens beside `novaberg chat` for what the character says unprompted."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from websockets.exceptions import ConnectionClosed, WebSocketException

from novaberg.cli.client import Client, Json

RECONNECT_AFTER_S = 2.0
LOOK_UP_EVERY_S = 0.1
# On leaving it waits so long for a message that is under way, which would otherwise go unseen.
LINGERS_S = 0.3
LINGERS_AT_MOST_S = 30.0
POLICY_VIOLATION = 1008


def is_shut_out(error: Exception) -> bool:
    """To connect again would bring an erased user back."""
    closing = error.rcvd if isinstance(error, ConnectionClosed) else None
    return closing is not None and closing.code == POLICY_VIOLATION


@contextmanager
def listening(
    client: Client, user: str, character: str, show: Callable[[Json], None]
) -> Iterator[None]:
    """`show` gets each unprompted reply, on another thread."""
    from websockets.sync.client import connect

    url, headers = client.socket(user, character)
    leaving, idle, gone = threading.Event(), threading.Event(), threading.Event()
    idle.set()

    def take(notice: Json) -> None:
        if notice["type"] == "impulse":
            idle.clear() if notice["state"] == "begun" else idle.set()
        elif notice["type"] == "reply" and notice.get("origin") == "impulse":
            show(notice)

    def listen() -> None:
        while not leaving.is_set():
            try:
                with connect(url, additional_headers=headers, proxy=None, max_size=None) as socket:
                    while not leaving.is_set():
                        with suppress(TimeoutError):
                            take(json.loads(socket.recv(LOOK_UP_EVERY_S)))
            except (OSError, WebSocketException) as error:
                if is_shut_out(error):
                    leaving.set()
            idle.set()
            leaving.wait(RECONNECT_AFTER_S)
        gone.set()

    threading.Thread(target=listen, name="listening", daemon=True).start()
    try:
        yield
        gone.wait(LINGERS_S)
        idle.wait(LINGERS_AT_MOST_S)
    finally:
        leaving.set()
        gone.wait(LINGERS_S)

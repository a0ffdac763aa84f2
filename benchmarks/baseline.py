"""The plain way to recall: embed the query, and take the exact top 50 from pgvector."""

import psycopg
from pgvector.psycopg import register_vector

from benchmarks.stack import Novaberg
from novaberg.ollama.embedders import open_embedder
from novaberg.settings import default_cache


class Baseline:
    """Has one vector for each message of the user, in the instance's own PostgreSQL.

    It runs inside the benchmark's process, so unlike Novaberg it pays for no HTTP.
    """

    def __init__(self, novaberg: Novaberg, user: str) -> None:
        settings = novaberg.settings
        self.embedder = open_embedder(settings.embedder, cache=default_cache(), ollama_url=None)
        self._database = psycopg.connect(settings.database_url, autocommit=True)
        register_vector(self._database)
        self._database.execute("DROP TABLE IF EXISTS baseline")
        self._database.execute(
            """
            CREATE TABLE baseline AS SELECT m.text, v.embedding
            FROM users u JOIN pairs p ON p.user_ref = u.ref JOIN messages m ON m.pair_ref = p.ref
            JOIN vectors v ON (v.user_ref, v.text_hash, v.piece) = (u.ref, m.text_hash, 0)
            WHERE u.user_id = %s
            """,
            [user],
        )
        self._database.execute("VACUUM ANALYZE baseline")

    def search(self, question: str) -> list:
        return self._database.execute(
            "SELECT text FROM baseline ORDER BY embedding <=> %b LIMIT 50",
            [self.embedder.embed_query(question)],
        ).fetchall()

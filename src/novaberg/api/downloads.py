"""Answers that are files: a stream of bytes, or rows as CSV."""

import csv
import io
import json
from collections.abc import AsyncIterator, Callable, Generator, Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal

from anyio import CancelScope
from fastapi import Depends, Header, Query
from fastapi.concurrency import iterate_in_threadpool, run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

CSV = "text/csv"
ALSO_CSV: dict[int | str, dict[str, Any]] = {200: {"content": {CSV: {}}}}
# A spreadsheet would run a cell that starts with one of these.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")

Row = Mapping[str, Any] | BaseModel
# The rows after a cursor, and the next cursor.
Pages = Callable[[str | None], tuple[Iterable[Row], str | None]]


async def _wants_csv(
    answer_format: Annotated[
        Literal["json", "csv"] | None, Query(alias="format", description="CSV holds all pages")
    ] = None,
    accept: Annotated[str, Header(include_in_schema=False)] = "",
) -> bool:
    return answer_format == "csv" or (answer_format is None and accept.startswith(CSV))


WantsCsv = Annotated[bool, Depends(_wants_csv)]


def download(chunks: Generator[bytes, None, None], media_type: str, name: str) -> StreamingResponse:
    async def streamed() -> AsyncIterator[bytes]:
        try:
            async for chunk in iterate_in_threadpool(chunks):
                yield chunk
        finally:
            # A client that hangs up must not leave a transaction open.
            with CancelScope(shield=True):
                await run_in_threadpool(chunks.close)

    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Cache-Control": "no-store"}
    return StreamingResponse(streamed(), media_type=media_type, headers=headers)


def as_csv(
    name: str, columns: Sequence[str], pages: Pages, after: str | None = None
) -> StreamingResponse:
    """A column `a.b` is the field `b` of `a`. Lists and objects are written as JSON."""
    first = pages(after)  # Before the answer begins, so that bad input gets its own status.

    def chunks() -> Generator[bytes, None, None]:
        yield _written([columns])
        rows, following = first
        while True:
            yield _written(_cells(row, columns) for row in rows)
            if following is None:
                return
            rows, following = pages(following)

    return download(chunks(), CSV, f"{name}.csv")


def _written(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def _cells(row: Row, columns: Sequence[str]) -> list[str]:
    fields = row.model_dump(mode="json") if isinstance(row, BaseModel) else row
    return [_cell(fields, column) for column in columns]


def _cell(value: Any, column: str) -> str:
    for name in column.split("."):
        value = value.get(name) if value else None
    if isinstance(value, str):
        return f"'{value}" if value.lstrip(" ").startswith(_FORMULA_STARTS) else value
    return "" if value is None else json.dumps(value, ensure_ascii=False)

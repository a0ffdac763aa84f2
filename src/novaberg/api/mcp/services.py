"""The tools that reach the library and, through it, every service, under the same policy."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any
from uuid import UUID

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from novaberg.api.mcp.memory import ADDS, READS, Json, Memory, lean

_CHANGES = ToolAnnotations(read_only_hint=False, destructive_hint=True)
_SHOWN = ("outcome", "statement", "data", "output", "proposal")


def add_service_tools(server: MCPServer, connect: Callable[[Context], Awaitable[Memory]]) -> None:
    async def call(context: Context, tool: str, arguments: Json) -> Json:
        memory = await connect(context)
        steps = [{"id": "1", "tool": tool, "arguments": arguments}]
        return _told(await memory.post("plans", body={"origin": "mcp", "steps": steps}))

    @server.tool(annotations=READS)
    async def find(context: Context, query: str, type: str | None = None) -> Json:
        """Search the character's library and its tools: timeline, notes and lists, directives,
        identity, files and the web. With type `tool`, you get tools with their arguments.
        """
        return await call(context, "library.find", lean({"query": query, "type": type}))

    @server.tool(annotations=READS)
    async def get(context: Context, name: str, version: int | None = None) -> Json:
        """Read an entry of the library."""
        return await call(context, "library.get", lean({"name": name, "version": version}))

    @server.tool(annotations=ADDS)
    async def put(
        context: Context,
        name: str,
        content: str,
        type: Annotated[
            str | None, Field(description="article, report, draft, lesson, task or tool")
        ] = None,
        summary: str | None = None,
        tags: list[str] | None = None,
    ) -> Json:
        """Create an entry of the library, or add a version to it."""
        fields = {"name": name, "content": content, "type": type, "summary": summary, "tags": tags}
        return await call(context, "library.put", lean(fields))

    @server.tool(annotations=_CHANGES)
    async def run(
        context: Context,
        name: Annotated[str, Field(description="such as timeline.create or notes.add_item")],
        arguments: dict[str, Any] | None = None,
    ) -> Json:
        """Run a tool that `find` has shown. Report only what its `statement` says."""
        return await call(context, "library.run", {"name": name, "arguments": arguments or {}})

    @server.tool(annotations=_CHANGES)
    async def answer(context: Context, plan_id: UUID, answer: str) -> Json:
        """Pass on the person's answer to a tool's question: yes, no, a number or a value."""
        memory = await connect(context)
        body = {"answer": answer, "origin": "mcp"}
        return _told(await memory.post("plans", str(plan_id), "answer", body=body))


def _told(plan: Json) -> Json:
    last = plan["observations"][-1]
    if last["outcome"] in ("refused", "error"):
        raise ToolError(last["statement"])
    told = {name: last[name] for name in _SHOWN}
    if plan["state"] == "waiting":
        told["plan_id"] = plan["id"]
        told["next"] = "Ask the person, and pass their words to `answer`."
        if last["needs_approval"]:
            told["next"] = (
                "Only the person can approve this. Show them the statement, and ask them to run: "
                f"novaberg services answer {plan['id']} ANSWER"
            )
    return lean(told)

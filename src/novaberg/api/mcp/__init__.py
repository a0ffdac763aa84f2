"""The MCP server. Its tools are clients of the HTTP API, and so have just their key's rights."""

"""The two protocols that the host speaks with an outside agent: ACP, and MCP for our tools."""

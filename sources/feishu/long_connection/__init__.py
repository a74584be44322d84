"""Taking events over a WebSocket, for an installation that Feishu cannot reach."""

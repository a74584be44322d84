"""The web role's HTTP server. One event loop does all the waiting for clients, and threads run only whole requests."""

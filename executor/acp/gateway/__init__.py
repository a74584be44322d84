"""An agent's one way to a model. The host adds the key, and every call goes through the ledger."""

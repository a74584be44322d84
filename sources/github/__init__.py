"""GitHub: webhooks in; comments, reactions and pull requests out."""

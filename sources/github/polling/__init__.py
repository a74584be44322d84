"""Reading from the REST API what webhooks would have told."""

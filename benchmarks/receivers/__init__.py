"""What the webhooks are measured against: Django projects of one view each, with no middleware."""

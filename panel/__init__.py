"""What people and their scripts see: the panel, the admin and the API."""

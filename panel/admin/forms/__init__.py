"""Forms derived from the configuration's pydantic schemas. They only translate; `configuration.apply` validates."""

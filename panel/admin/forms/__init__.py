"""Forms derived from the configuration's pydantic schemas. They only translate; `config_change.apply` validates."""

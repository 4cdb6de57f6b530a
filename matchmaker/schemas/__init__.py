"""JSON Schemas for editors and client generators. Pure."""

"""The OpenAPI document, made fit for client generators, and the page that tries it."""

"""The built-in kinds. `kind = "any_of"` is the class `AnyOf` in `any_of.py`; nothing else lists them."""

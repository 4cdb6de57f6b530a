"""The URL's `credential_provider` option, for services whose passwords are short-lived tokens."""

from pkgutil import resolve_name

from redis.credentials import CredentialProvider

from matchmaker.errors import Invalid, shorten


def load_provider(name: str) -> CredentialProvider:
    """The provider that `package.module:object` names. A class or a function is called to make one."""
    where = f"credential_provider {shorten(name)}"
    try:
        found = resolve_name(name)
        provider = found() if callable(found) else found
    except Exception as error:
        raise Invalid(
            f"{where}: cannot be loaded: {type(error).__name__}: {error};"
            " write package.module:object, and install the package or put it on PYTHONPATH"
        ) from None
    if not isinstance(provider, CredentialProvider):
        raise Invalid(f"{where}: gives a {type(provider).__name__}, not a redis.CredentialProvider")
    return provider

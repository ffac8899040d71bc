"""The bundled derivations. Reports follow the order of `__all__`."""

__all__ = ["separability", "gardner", "conic"]  # noqa: RUF022

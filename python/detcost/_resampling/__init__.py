"""Bootstrap intervals."""

__all__: list[str] = []

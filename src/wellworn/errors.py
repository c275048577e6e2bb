"""The two errors that wellworn raises on purpose."""


class InputError(ValueError):
    """A problem, plan, file or option that cannot be used. The message names the cause."""


class StoreError(Exception):
    """A memory file that cannot be used. The file is left as it was."""

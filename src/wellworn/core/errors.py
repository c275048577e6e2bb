"""The two errors that wellworn raises on purpose, and how their messages name an option."""


class InputError(ValueError):
    """A problem, plan, file or option that cannot be used. The message names the cause."""


class StoreError(Exception):
    """A memory file that cannot be used. The file is left as it was."""


def option(name: str, value: object = None) -> str:
    """An option as a message names it, perhaps with a value to give it."""
    flag = f"--{name.replace('_', '-')}"
    return flag if value is None else f"{flag} {value!r}"

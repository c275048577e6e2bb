"""The user's own options for HiGHS."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import highspy
import numpy as np

from wellworn.core.errors import InputError
from wellworn.core.options import Options

Settings: TypeAlias = Mapping[str, bool | int | float | str]

REFUSED = {
    "solve_relaxation": "leave out `integer` instead",
    "objective_bound": "state the limit as a row instead",
    "objective_target": "use `gap` instead",
}
"""With these, HiGHS's verdict is no longer about the model as it was stated."""


def checked_settings(options: Mapping[str, Any] | None) -> Settings:
    """Each value in the type that HiGHS has for it, so that "0.01" and 60 are understood."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise InputError(f"options must map HiGHS's option names to values, not {options!r}")
    settings = {}
    for name, value in options.items():
        highs = highspy.Highs()  # type: ignore[no-untyped-call]
        highs.setOptionValue("output_flag", False)
        status, usual = highs.getOptionValue(str(name))
        if status == highspy.HighsStatus.kError:
            raise InputError(f"HiGHS has no option {name!r}")
        text = str(value.item() if isinstance(value, np.generic) else value)
        if highs.setOptionValue(name, text) == highspy.HighsStatus.kError:
            raise InputError(f"HiGHS refused the option {name}={value!r}")
        settings[name] = highs.getOptionValue(name)[1]
        if name in REFUSED and settings[name] != usual:
            raise InputError(f"the option {name} would change the problem: {REFUSED[name]}")
    return settings


def merged(options: Options, settings: Settings) -> tuple[Options, Settings]:
    """Move those that `solve` has too into its options. Where both are given, `solve` rules."""
    rest: dict[str, Any] = dict(settings)
    gap, seconds = rest.pop("mip_rel_gap", None), rest.pop("time_limit", np.inf)
    threads, seed = rest.pop("threads", 1), rest.pop("random_seed", 0)
    if rest.get("log_file") or rest.get("log_to_console"):
        rest.setdefault("output_flag", True)
    options = replace(
        options,
        gap=gap if options.gap is None else options.gap,
        seconds=seconds if options.seconds is None and seconds < np.inf else options.seconds,
        threads=max(threads, 1) if options.threads == 1 else options.threads,
        seed=options.seed or seed,
    )
    return options, rest

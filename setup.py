"""Compile every module in a `kernels` folder. WELLWORN_CHECKED=1 checks bounds and overflow."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

CHECKED = os.environ.get("WELLWORN_CHECKED") == "1"
# Python's own -fwrapv slows every index, and the checked build shows that no kernel needs it.
TUNING = ["-O1", "-fno-wrapv", "-ftrapv"] if CHECKED else ["-O3", "-fno-wrapv"]
FLAGS = [] if os.name == "nt" else [*TUNING, "-g0", "-fno-math-errno"]
DIRECTIVES = {
    "language_level": 3,
    # Annotations are for readers and mypy; C types come from the .pxd and from inference.
    "annotation_typing": False,
    "infer_types": True,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
}

kernels = [
    Extension(".".join(path.with_suffix("").parts[1:]), [path.as_posix()], extra_compile_args=FLAGS)
    for path in sorted(Path("src").glob("**/kernels/[!_]*.py"))
]
setup(
    ext_modules=cythonize(
        kernels,
        build_dir="build/checked" if CHECKED else "build/release",
        include_path=["src"],
        compiler_directives=DIRECTIVES,
    ),
    options={
        "build": {"build_base": "build/checked" if CHECKED else "build/release"},
        "build_ext": {"parallel": os.cpu_count()},
    },
)

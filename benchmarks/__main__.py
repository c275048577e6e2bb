"""Run the benchmarks, or those named, and save each one's tables in build/benchmarks/."""

import os
import subprocess
import sys

from benchmarks.harness import Arguments, arguments, timed

PARTS = (
    *("tours", "profile", "tour_checks", "short_limits", "features"),
    *("fleets", "filo2", "orders", "days", "warm_starts", "habits", "vroom", "roads", "schedules"),
    *("factories", "slowdown", "times", "addresses", "balance", "overhead"),
    *("milp", "milp_ablation", "milp_large", "milp_hard"),
    *("memory", "batches", "files", "desk", "configuration", "searches", "prediction", "guarantee"),
    "papers",
)
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def run(part: str, args: Arguments) -> bool:
    """Whether it succeeded. A part that fails leaves no file, not even that of an earlier run."""
    saved, lines = args.out / f"{part}.md", []
    saved.unlink(missing_ok=True)
    command = [sys.executable, "-m", f"benchmarks.{part}", args.data, *["--quick"] * args.quick]
    environment = os.environ | ONE_THREAD
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        for line in process.stdout:
            print(line, end="", flush=True)
            lines.append(line)
    if process.returncode == 0:
        saved.write_text("".join(lines), "utf-8")
    return process.returncode == 0


def main() -> None:
    args, failed = arguments(__doc__, PARTS), []
    if not args.data.is_dir():
        sys.exit(f"There is no folder {args.data}. See docs/internals/benchmarks.md.")
    for part in args.names:
        print(f"## {part}\n", flush=True)
        seconds, succeeded = timed(run, part, args)
        print(f"{part} took {seconds:,.0f} s.\n", file=sys.stderr)
        if not succeeded:
            failed.append(part)
    if failed:
        sys.exit(f"These parts failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()

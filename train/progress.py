"""Training progress: a bar on a terminal, a line now and then in a log."""

import statistics
from collections import deque
from collections.abc import Iterable
from typing import SupportsFloat

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

LOSS_WINDOW_STEPS = 200
REFRESH_STEPS = 20
"""Reading a loss waits for the GPU, which then stands idle."""


def show_progress(losses: Iterable[SupportsFloat], first_step: int, steps: int, shown: bool = True) -> None:
    recent: deque[SupportsFloat] = deque(maxlen=LOSS_WINDOW_STEPS)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True, quiet=not shown)
    with Progress(*columns, console=console, refresh_per_second=1) as progress:
        task = progress.add_task("training", total=steps, completed=first_step)
        for step, loss in enumerate(losses, first_step + 1):
            recent.append(loss)
            if step % REFRESH_STEPS and step < steps:
                continue
            summary = f"loss {statistics.fmean(map(float, recent)):.3f}"
            progress.update(task, completed=step, description=summary)
            if not console.is_terminal and step % LOSS_WINDOW_STEPS == 0:
                console.print(f"step {step} of {steps}, {summary}, {progress.tasks[0].elapsed:.0f} s")

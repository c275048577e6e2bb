"""A backtest on the user's own history: the same problems, with memory and without."""

from wellworn.replaying.comparison import replay
from wellworn.replaying.verdict import Replay, Step

__all__ = ["Replay", "Step", "replay"]

"""The pictures of this lab's notebook. Each calls the learner's code and returns a chart."""

import random

from pytest_agentlab.reports.pictures import picture
from pytest_agentlab.reports.plots import Counts

CLIENTS, STEP = 1000, 0.5


@picture("backoff_delay")
def herd(lab, clock):
    """**Two kinds of jitter.** A thousand clients fail at the same instant, all with a base of
    30 s. Yours add up to a second; lab 1's multiply by 0.8 to 1.2. When do they come back?
    """
    series = {
        "lab 1's jitter": [30 * random.uniform(0.8, 1.2) for _ in range(CLIENTS)],
        "your backoff_delay(5)": [lab.backoff_delay(5) for _ in range(CLIENTS)],
    }
    return Counts("A thousand clients at the cap", "calls each half second", STEP, series)

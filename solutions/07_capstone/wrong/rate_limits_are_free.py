"""Does not count an attempt that the server asked it to repeat."""

BREAKS = {"stays_within_budget": 1}
REPLACE = {"log(problem)": "log(problem); retries -= bool(_asked_wait(error))"}

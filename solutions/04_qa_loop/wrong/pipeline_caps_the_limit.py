"""Never uses more than 32 places."""

BREAKS = {"run_pipeline": 5}
REPLACE = {"Semaphore(limit)": "Semaphore(min(limit, 32))"}

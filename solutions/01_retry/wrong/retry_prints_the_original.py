"""Prints the original message when it gives up."""

BREAKS = {"should_retry": []}
REPLACE = {"retryable:\n": "retryable:\n            print(error_info.original_message)\n"}

"""Overrules the error's type by its message."""

BREAKS = {"should_retry": 4}
REPLACE = {
    "return self.consecutive_failures <= self.config.max_retries": (
        'if "quota" in error_info.sanitized_message:\n'
        "            return False\n"
        "        return self.consecutive_failures <= self.config.max_retries"
    )
}

"""What the hints lead to: three substitutions, a table of rules and a loop, with prints left in."""

VALUE = r"[A-Za-z0-9._\-+/=~]{8,}"


def sanitize_error_message(message):
    text = re.sub(r"(?<![A-Za-z0-9])sk-[A-Za-z0-9._-]{20,}", "[REDACTED_API_KEY]", message)
    for lead_in in (r"bearer\s+", r"""(?:token|secret|key)["']? *[=:] *["']?"""):
        text = re.sub(f"({lead_in}){VALUE}", r"\1[REDACTED_TOKEN]", text, flags=re.IGNORECASE)
    print("sanitized:", text[:500])
    return text[:500]


def classify_error(error):
    code = getattr(error, "code", None)
    text = f"{error} {'' if code is None else code}".lower()
    statuses = {getattr(error, "status_code", None)} & set(range(400, 600))
    statuses = statuses or {
        int(w) for w in re.split("[^a-z0-9]", text) if re.fullmatch(r"\d{3}", w)
    }
    lineage = " ".join(cls.__name__ for cls in type(error).mro())
    rules = [
        ("permanent", {402}, _NO_CREDIT + _TOO_BIG),
        ("concurrency", set(), ["concurren"] if 400 in statuses else []),
        ("rate_limit", {429}, ["rate limit", "rate_limit", "throttling"]),
        ("auth", {401}, ["unauthorized", "api key"]),
        ("transient", {408, *range(500, 600)}, ["overloaded", "timed out"]),
    ]
    for value, numbers, phrases in rules:
        if numbers & statuses or any(phrase in text for phrase in phrases):
            print("classified as", value)
            return ErrorType(value)
    return ErrorType("transient" if re.search("Connection|Timeout", lineage) else "permanent")


class RetrySession:
    def get_retry_delay(self):
        base = self.config.initial_delay
        for _ in range(self.consecutive_failures - 1):
            base = min(base * self.config.backoff_factor, self.config.max_delay)
        base = min(base, self.config.max_delay)
        return base + base * (random.random() * 0.4 - 0.2)

    def should_retry(self, error_info):
        print("asked about", error_info)
        hopeless = error_info.error_type.value in {"auth", "permanent"}
        spent = self.consecutive_failures > self.config.max_retries
        return error_info.retryable and not hopeless and not spent


def decide_recovery(
    session, has_partial_commits=False, is_skippable=True, max_retries=None, last_good_commit=None
):
    if max_retries is None:
        max_retries = session.config.max_retries
    last = None
    if session.attempts and not session.attempts[-1]["success"]:
        last = ErrorType(session.attempts[-1]["error_type"])
    action = RecoveryAction.SKIP if is_skippable else RecoveryAction.ESCALATE
    if last is not ErrorType.PERMANENT and session.consecutive_failures <= max_retries:
        action = RecoveryAction.RETRY
    if last is ErrorType.AUTH:
        action = RecoveryAction.ESCALATE
    if has_partial_commits and session.consecutive_failures > 1:
        return RecoveryDecision(RecoveryAction.ROLLBACK, "回滚", target=last_good_commit)
    return RecoveryDecision(action, action.name)

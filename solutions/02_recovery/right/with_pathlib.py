"""Uses pathlib throughout, counts seconds instead of reading a clock, and names its states."""


def parse_retry_after(headers):
    for wanted, scale in [("retry-after-ms", 1000), ("retry-after", 1)]:
        for name, text in headers.items():
            if name.casefold() != wanted:
                continue
            if re.fullmatch(r"-?\d+(\.\d+)?", text):
                return max(0, float(text) / scale)
            if scale == 1:
                try:
                    date = parsedate_to_datetime(text).replace(tzinfo=UTC)
                except ValueError:
                    return None
                return max(0, (date - datetime.now(UTC)).total_seconds())
    return None


def write_json_atomic(path, data):
    text = json.dumps(data, ensure_ascii=False) + "\n"
    path.with_suffix(".tmp").write_text(text, encoding="utf-8")
    path.with_suffix(".tmp").replace(path)


async def wait_for_resume(folder, kind, error, reset_in=None, timeout=86_400, *, save=None):
    resets = kind is PauseKind.RATE_LIMIT and reset_in is not None
    resume, pause = folder / "RESUME", folder / kind.value
    resume.unlink(missing_ok=True)
    if resets and reset_in > 7200:
        return False
    now = datetime.now().astimezone()
    reset_at = None if reset_in is None else str(now + timedelta(seconds=reset_in))
    record = {"paused_at": str(now), "reset_at": reset_at, "error": redact(error), "pid": 1}
    pause.write_text(json.dumps(record))
    left = min(reset_in, timeout) if resets else timeout
    try:
        while left > 0:
            await asyncio.sleep(min(left, 30))
            left -= 30
            if resume.exists():
                return True
        return resets and reset_in <= timeout
    finally:
        pause.unlink()
        resume.unlink(missing_ok=True)


class CircuitBreaker:
    def __init__(self, threshold=3, cooldown=60.0):
        self.threshold, self.cooldown = threshold, timedelta(seconds=cooldown)
        self.state, self.failures, self.opened = "closed", 0, None

    async def call(self, function):
        if self.state == "open" and datetime.now(UTC) - self.opened > self.cooldown:
            self.state = "half open"
        elif self.state != "closed":
            raise CircuitOpen
        try:
            result = await function()
        except asyncio.CancelledError:
            if self.state == "half open":
                self.state = "open"
            raise
        except Exception:
            self.failures += 1
            if self.state == "half open" or self.failures == self.threshold:
                self.state, self.failures, self.opened = "open", 0, datetime.now(UTC)
            raise
        self.state, self.failures = "closed", 0
        return result

"""One class, with wait_for and a deadline; its own keys; stops at once when a wait cannot fit."""

import calendar
import logging
import uuid
from email.utils import parsedate


class Stopped(Exception):
    pass


class Session:
    def __init__(self, log, limits):
        self.log, self.limits = log, limits
        self.deadline = time.monotonic() + limits.max_seconds

    def left(self):
        return self.deadline - time.monotonic()

    def wait_after(self, error, attempt):
        headers = getattr(getattr(error, "response", None), "headers", {})
        value = headers.get("Retry-After")
        if headers.get("Retry-After-Ms", "").replace(".", "").isdigit():
            return float(headers["Retry-After-Ms"]) / 1000
        if value and re.fullmatch(r"[\d.]+", value):
            return float(value)
        if value and parsedate(value) and parsedate(value)[2] <= 31:
            return calendar.timegm(parsedate(value)) - time.time()
        return random.SystemRandom().uniform(0, min(60, 2**attempt))

    async def call(self, function, *args):
        for attempt in range(self.limits.max_retries + 1):
            try:
                timeout = min(self.limits.call_timeout, self.left())
                result = await asyncio.wait_for(function(*args), timeout)
                if isinstance(result, str) or result.stop_reason:
                    return result
                error = EOFError("cut short")
            except Exception as caught:
                error = caught
            text = re.sub(r"sk-[\w-]{16,}([\w-]{4})", r"sk-...\1", str(error), flags=re.ASCII)
            self.log(f"attempt {attempt + 1}: {text}")
            logging.warning(text)
            status = getattr(error, "status_code", 0)
            if (
                vars(error).get("code") == "insufficient_quota"
                or status // 100 == 4
                and status not in {408, 409, 429}
            ):
                raise Stopped("refused")
            if attempt < self.limits.max_retries:
                wait = max(self.wait_after(error, attempt), 0.001)
                if wait >= self.left():
                    raise Stopped("out of time")
                await asyncio.sleep(wait)
        raise Stopped("out of retries")


async def run_agent(task, model, tools, log, limits):
    session, turns = Session(log, limits), 0
    messages = [{"role": "system", "text": "Be brief."}, user_message(task)]
    try:
        while turns < limits.max_turns:
            reply = await session.call(model, list(messages))
            turns += 1
            if not reply.tool_calls:
                return Outcome(True, reply.text)
            if turns == limits.max_turns:
                break
            messages = [*messages, assistant_message(reply)]
            for call in reply.tool_calls:
                result = await session.call(tools, call.name, call.arguments, uuid.uuid4().hex)
                messages.append(tool_message(call, result))
        raise Stopped("out of turns")
    except Stopped as stopped:
        print("stopped:", stopped)
        return Outcome(False, reason=str(stopped))

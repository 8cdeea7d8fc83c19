"""Moves its file out of a folder of its own, and runs the breaker on a timer and a lock."""

import contextlib
import shutil
import tempfile


def write_json_atomic(path, data):
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        with open(f"{folder}/new", "w") as file:
            print(json.dumps(data), file=file)
        shutil.move(file.name, path)


class CircuitBreaker:
    def __init__(self, threshold=3, cooldown=60.0):
        self.threshold, self.cooldown = threshold, cooldown
        self.left, self.cooling, self.probe = threshold, False, asyncio.Lock()

    async def call(self, function):
        if self.cooling or self.probe.locked():
            raise CircuitOpen("try later")
        async with self.probe if self.left <= 0 else contextlib.nullcontext():
            try:
                result = await asyncio.ensure_future(function())
            except Exception:
                self.left -= 1
                if self.left <= 0:
                    self.cooling = True
                    loop = asyncio.get_running_loop()
                    loop.call_later(self.cooldown, setattr, self, "cooling", False)
                raise
        self.left = self.threshold
        return result

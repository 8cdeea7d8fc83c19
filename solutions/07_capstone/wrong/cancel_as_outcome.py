"""Reports a cancel as one more way of stopping."""

BREAKS = {"stops_on_cancel": 1}
REPLACE = {"    except TimeoutError:": "    except (TimeoutError, asyncio.CancelledError):"}

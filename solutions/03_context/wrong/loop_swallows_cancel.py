"""Takes a cancel for a failure of the model."""

BREAKS = {"agent_loop": 6}
REPLACE = {
    "except Exception as error": "except (Exception, asyncio.CancelledError) as error",
}

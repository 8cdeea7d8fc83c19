"""Makes the key inside the retry loop."""

BREAKS = {"each_effect_once": 1}
REPLACE = {"= partial(tools,": "= lambda: tools(", "key=call.id": "key=str(random.random())"}

"""Lets git read `[id].js` as a pattern, which matches a file of the user's."""

BREAKS = {"guard_workspace": 5}
REPLACE = {
    '"--literal-pathspecs", ': "",
}

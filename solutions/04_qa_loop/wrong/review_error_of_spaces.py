"""Uses the exception's own text unless it is empty, though it may be blank."""

BREAKS = {"run_qa_reviewer": 4}
REPLACE = {'f"The session failed: {error!r}"': "str(error) or repr(error)"}

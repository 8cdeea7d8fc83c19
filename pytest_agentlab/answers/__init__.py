"""Finding an answer and reading it, from a file or a notebook. Nothing here runs it."""

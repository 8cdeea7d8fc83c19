"""Takes a fixer that says nothing for one that failed."""

BREAKS = {"run_qa_fixer": 3}
REPLACE = {
    ("await ask(client, prompt)\n    except Exception:"): (
        "return bool(await ask(client, prompt))\n    except Exception:"
    ),
}

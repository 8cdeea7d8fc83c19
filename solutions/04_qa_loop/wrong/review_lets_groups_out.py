"""Lets an ExceptionGroup out."""

BREAKS = {"run_qa_reviewer": 4}
REPLACE = {
    "    except Exception as error:\n        return Review": (
        "    except ExceptionGroup:\n"
        "        raise\n"
        "    except Exception as error:\n"
        "        return Review"
    ),
}

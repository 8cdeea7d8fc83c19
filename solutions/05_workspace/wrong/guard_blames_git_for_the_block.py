"""Turns the block's own CalledProcessError into a GitError."""

BREAKS = {"guard_workspace": 4}
REPLACE = {
    "    except Exception:\n        files": (
        "    except subprocess.CalledProcessError as error:\n"
        "        raise GitError(str(error)) from error\n"
        "    except Exception:\n"
        "        files"
    ),
}

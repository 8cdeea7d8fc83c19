"""The `agentlab` command. Each module here holds one user's subcommands, and stays thin."""

import importlib
import io
import sys
from typing import Any

import click

from pytest_agentlab.basics.errors import InputError

# Subcommand -> the module of this package that defines it, under the same name.
_COMMANDS = {
    "init": "authoring",
    "watch": "learning",
    "hint": "learning",
    "update": "update",
    "ci": "actions",
    "new": "authoring",
    "build": "authoring",
    "audit": "authoring",
    "translate": "languages",
    "stamp": "languages",
    "release": "authoring",
    "grade": "classroom",
    "mark": "term",
    "confirm": "term",
    "remove": "term",
    "export": "export",
    "gradebook": "term",
}


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        # On Windows, output to a pipe or a file is in a code page that lacks most characters.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        return super().main(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = importlib.import_module(f"{__name__}.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None
        except UnicodeEncodeError as error:
            problem = (
                f"This locale's encoding, {error.encoding}, cannot spell {error.object!a:.200}"
            )
            raise click.ClickException(f"{problem}. Set PYTHONUTF8=1 and try again.") from None
        except BrokenPipeError:
            raise
        except OSError as error:
            if error.strerror is None:
                raise
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror}") from None


@click.group(cls=_Commands, epilog="Example: agentlab init my-labs")
@click.version_option(package_name="pytest-agentlab")
def main() -> None:
    """Do, write and grade labs. Run it in a course's folder, the one that holds labs/."""

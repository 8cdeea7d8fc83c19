"""`python -m pytest_agentlab` is the `agentlab` command."""

from pytest_agentlab.cli import main

if __name__ == "__main__":
    main(prog_name="agentlab")

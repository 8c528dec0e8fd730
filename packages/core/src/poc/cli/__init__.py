"""The `poc` command."""

from poc.cli.app import main as main

"""The `poc` command."""

from poc.cli.app import main as main
from poc.cli.app import script as script

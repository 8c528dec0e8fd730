"""The `poc` command, and the output helpers that a plugin's commands share with it."""

from poc.cli.app import main as main
from poc.cli.app import script as script
from poc.cli.flags import simulator_options
from poc.cli.output import print_json, say

__all__ = ["print_json", "say", "simulator_options"]

from poc.cli import script

script()

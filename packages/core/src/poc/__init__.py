"""Strategist: is this agent better than that one at multi-turn strategy?

    report = await poc.compare("insurance-renewal", ["baseline", my_engine])
    episode = poc.make("sales", seed=42)

`__init__.pyi` lists the public names. Each loads on first use, which keeps `import poc` instant.
"""

import sys
import types

import lazy_loader

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# Release 0.1.0 defined its public names in these modules, so `from poc.luck import Luck` has to keep working.
for _name in ("episode", "hookspecs", "luck", "record", "simulator", "start"):
    globals()[_name] = sys.modules[f"poc.{_name}"] = types.ModuleType(f"poc.{_name}")
    globals()[_name].__getattr__ = __getattr__

"""Trenches: a crisis under fog of war. Start one with `poc.make("trenches")`.

`__init__.pyi` lists the public names. Each loads on first use, to keep plugin discovery cheap.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

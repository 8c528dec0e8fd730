"""Strategist: is this agent better than that one at multi-turn strategy?

    report = await poc.compare("insurance-renewal", ["baseline", my_engine])
    episode = poc.make("sales", seed=42)

`__init__.pyi` lists the public names. Each loads on first use, which keeps `import poc` instant.
"""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""The sales benchmark: a customer to persuade, and engines that try.

`__init__.pyi` lists the names that `poc` re-exports. Each loads on first use, to keep plugin discovery cheap.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""Serves simulators over HTTP, WebSocket and OpenEnv. See docs/server-plugins.md.

`__init__.pyi` lists the public names. Each loads on first use, because every `poc` command imports this
package to find `serve`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

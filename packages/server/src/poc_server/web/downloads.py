"""Names for downloaded files."""

import re
from urllib.parse import quote

_LONGEST_PART = 60


def saved_as(*parts: str, extension: str, disposition: str = "attachment") -> dict[str, str]:
    """The header that names a file after these parts, which may be any text."""
    name = "_".join(filter(None, (re.sub(r"\W+", "-", part).strip("-")[:_LONGEST_PART] for part in parts)))
    name = f"{name or 'download'}.{extension}"
    plain = name.encode("ascii", "replace").decode().replace("?", "-")
    return {"Content-Disposition": f"{disposition}; filename=\"{plain}\"; filename*=UTF-8''{quote(name)}"}

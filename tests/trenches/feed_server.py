"""Feeds on loopback, some of them bad."""

from collections import Counter
from contextlib import contextmanager
from types import SimpleNamespace

from tests.loopback import QuietHandler, serving


def rss(title):
    return b'<rss version="2.0"><channel><item><title>%s</title></item></channel></rss>' % title


GOOD = rss(b"Missile strike hits tanker")
SPLIT_EMOJI = rss(b"Talks collapse &#55357;&#56832;")


@contextmanager
def feed_server(folder):
    """`good` reaches `us` and `gulf`. `bad` reaches `us` and `iran`, and answers as `served.bad` says."""
    served = SimpleNamespace(bad=(200, SPLIT_EMOJI), etag=None, asked=Counter(), file=folder / "feeds.toml")

    class Handler(QuietHandler):
        def do_GET(self):
            served.asked[self.path] += 1
            status, body = (200, GOOD) if self.path == "/good" else served.bad
            self.send_response(status)
            if served.etag:
                self.send_header("ETag", served.etag)
            self.end_headers()
            self.wfile.write(body)

    with serving(Handler) as url:
        served.file.write_text(
            f'[[feeds]]\nid = "good"\nname = "Good wire"\nurl = "{url}/good"\nreaders = ["us", "gulf"]\n'
            f'[[feeds]]\nid = "bad"\nname = "Bad wire"\nurl = "{url}/bad"\nreaders = ["us", "iran"]\n'
        )
        yield served

"""Every download here goes to a port of this test's own, on the loopback interface."""

import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import arm
from arm.datasets import groceries, public

CONTENT = b"tea,jam\nbun\n"
PINNED_SHA256 = public.GROCERIES_SHA256


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """An empty cache, and a pinned address at which nothing listens."""
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
    monkeypatch.setenv("ARM_DATA_DIR", "")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(public, "GROCERIES_SHA256", hashlib.sha256(CONTENT).hexdigest())
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setattr(public, "GROCERIES_URL", f"http://127.0.0.1:{closed.getsockname()[1]}/groceries.csv")
        yield tmp_path / "cache"


@pytest.fixture
def server(cache, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked += 1
            self.send_response(self.server.status)
            self.end_headers()
            self.wfile.write(self.server.content)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.status, server.content = 0, 200, CONTENT
        monkeypatch.setattr(public, "GROCERIES_URL", f"http://127.0.0.1:{server.server_port}/groceries.csv")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_the_file_is_downloaded_once(server, caplog):
    assert list(groceries()) == list(groceries()) == [("jam", "tea"), ("bun",)]
    assert server.asked == caplog.text.count("Downloading") == 1


def test_a_damaged_copy_in_the_cache_is_downloaded_again(server, cache):
    cache.mkdir()
    (cache / "groceries.csv").write_text("tea")
    assert len(groceries()) == 2


@pytest.mark.parametrize(("status", "message"), [(200, "SHA-256"), (404, "could not be downloaded")])
def test_a_wrong_download_is_not_kept(server, cache, status, message):
    server.status, server.content = status, b"<html>"
    with pytest.raises(arm.ReadError, match=message):
        groceries()
    assert list(cache.iterdir()) == []


def test_offline_the_message_says_where_to_put_the_file_and_that_works(cache):
    with pytest.raises(arm.ReadError, match="ARM_DATA_DIR") as error:
        groceries()
    assert f"put it in {cache}," in str(error.value)
    (cache / "groceries.csv").write_bytes(CONTENT)
    assert len(groceries()) == 2


def test_the_data_folder_comes_first(server, tmp_path, monkeypatch):
    monkeypatch.setenv("ARM_DATA_DIR", str(tmp_path))
    (tmp_path / "groceries.csv").write_text("a,b\nc,d\ne,f\n")
    assert list(groceries()) == [("a", "b"), ("c", "d"), ("e", "f")]
    assert server.asked == 0


def test_the_pinned_hash_is_that_of_the_public_file(data_dir, server, monkeypatch):
    server.content = (data_dir / "groceries.csv").read_bytes()
    monkeypatch.setattr(public, "GROCERIES_SHA256", PINNED_SHA256)
    baskets = groceries()
    assert (len(baskets), len(baskets.labels)) == (9835, 169)

"""A league behind nginx, on a Dask cluster, and at the addresses that people give it."""

import random
import re
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest
from leagues import League, wait_for, zipped
from playwright.sync_api import expect
from support import ROOT, bot, wait_until

from snakery.errors import InputError
from snakery.league.web.address import Address

NAME, SPELLED = "schlängel.localhost", "xn--schlngel-3za.localhost"
"""Browsers take any name under `localhost` to be this machine."""
NGINX = """
daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log access.log;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
    scgi_temp_path .;
    %s
}
"""
BOTH_FAMILIES = """
import fcntl, socket, struct
from snakery.views.web.listening import address_to_listen_on, open_listener
SET_FLAGS, UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
with open_listener(address_to_listen_on("::"), 8000):
    for host in ("127.0.0.1", "::1"):
        socket.create_connection((host, 8000)).close()
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def nginx(folder, port, league):
    """The docs' own config, with only its ports, its name and its certificate's folder changed."""
    page = (ROOT / "docs/hosting.md").read_text("utf-8")
    config = re.search(r"```nginx\n(.*?)```", page, re.S)[1]
    own = {"443": f"127.0.0.1:{port}", "snake.example.org": SPELLED, "/etc/ssl": str(folder)}
    for given, here in (own | {"http://127.0.0.1:8000": league.url}).items():
        config = config.replace(given, here, 2 if given == "/etc/ssl" else 1)
    (folder / "nginx.conf").write_text(NGINX % config)
    certify = (
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout snake.key -out snake.pem -subj /CN=x"
    )
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as server:
        try:
            wait_until(lambda: is_listening(port) or server.poll() is not None)
            assert server.poll() is None, (folder / "error.log").read_text()
            yield
        finally:
            server.terminate()


@pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not installed")
def test_behind_nginx_with_the_config_of_the_docs(browser, tmp_path):
    port = free_port()
    site = f"https://{SPELLED}:{port}"
    with (
        League(tmp_path / "league", "--url", f"https://{NAME}:{port}/") as league,
        nginx(tmp_path, port, league),
        browser.new_context(ignore_https_errors=True) as context,
    ):
        page = context.new_page()
        page.goto(league.links["Class"].replace(SPELLED, NAME).replace("#", "/#"))
        page.get_by_label("Your name").fill("Ada")
        page.get_by_role("button", name="Join").click()
        expect(page.locator("#notice .secret")).to_contain_text(f"{site}/enter#")
        assert [cookie["secure"] for cookie in context.cookies()] == [True]
        expect(page.locator("#play-status")).to_contain_text(
            "to start"
        )  # nginx holds nothing back.
        page.get_by_role("link", name="Write your bot").click()
        expect(page.locator(".ace_content")).to_contain_text("class CustomSnek")

        files = {
            "submission.py": bot("return 'left'"),
            "weights.bin": random.Random(0).randbytes(1_500_000),
        }
        (tmp_path / "big.zip").write_bytes(zipped(files))  # nginx's own limit is 1 MB.
        page.locator("#chooser").set_input_files(tmp_path / "big.zip")
        expect(page.locator(".ace_content")).to_contain_text("return 'left'")
        page.get_by_role("button", name="Submit").click()
        expect(page.locator("#message")).to_contain_text("Version 1 is entered")

        page.goto(f"{site}/ladder/?from=mail")
        assert page.url == f"{site}/ladder?from=mail"
        page.locator(".games a").first.click()
        expect(page.locator("#snakes")).to_contain_text("Ada")
    assert league.links["Class"].partition("#")[2] not in (tmp_path / "access.log").read_text()


def test_the_ladder_on_a_cluster_outlives_its_workers(tmp_path):
    distributed = pytest.importorskip("distributed")
    failing = bot("self.turn += 1", "assert self.turn < 3, 'on a worker'", "return 'up'")
    with (
        distributed.LocalCluster(
            n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        League(tmp_path / "league", "--cluster", cluster.scheduler_address) as league,
    ):
        ada, bob = league.student("Ada", bot()), league.student("Bob", failing)
        wait_for(ada, "/bot/status", "is in place 1 of 2")
        review = wait_for(bob, "/ladder/own", r"/games/\d+/players/2")[0]
        assert "on a worker" in bob.get(review).text
        played = int(league.query("SELECT value FROM state WHERE key = 'games'")[0][0])
        assert cluster.scheduler.n_tasks >= played >= 6

        cluster.scale(0)
        wait_until(lambda: not cluster.scheduler.workers)
        assert bob.post("/bot/submit", data={"code": bot()}).status_code == 201
        cluster.scale(1)
        wait_for(bob, "/bot/status", "Version 2 is in place")


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("HTTPS://Snake.Example.org:443/", "https://snake.example.org"),
        ("https://straße.example", "https://xn--strae-oqa.example"),
        ("http://lab_3:080", "http://lab_3"),
        ("http://[FD00:0::5]:8000", "http://[fd00::5]:8000"),
    ],
)
def test_an_address_is_spelled_as_browsers_spell_it(url, origin):
    address, host = Address(None, 8000, url), origin.partition("//")[2].removesuffix(":8000")
    assert address.is_own_origin(origin, "")
    assert all(address.answers_to(host + port) for port in ("", ":443", ":8000"))
    assert not any(address.answers_to(other) for other in (f"{host}.example", "other.example:8000"))


@pytest.mark.parametrize("url", ["snake.example.org", "https://a.example/x", "https://ä b", ""])
def test_a_wrong_address_is_refused(url):
    with pytest.raises(InputError, match="--url takes"):
        Address(None, 8000, url)


def test_listening_on_every_ipv6_address_takes_in_ipv4():
    """It runs in a network of its own, which has only loopback."""
    apart = ["unshare", "--map-root-user", "--net"]
    if not shutil.which("unshare") or subprocess.run([*apart, "true"], check=False).returncode:
        pytest.skip("this system gives out no network namespaces")
    subprocess.run([*apart, sys.executable, "-c", BOTH_FAMILIES], check=True)

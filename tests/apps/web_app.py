"""The scenes in a browser.

The process becomes the browser, so its pid is the app's as with the other toolkits. A child
serves the page on loopback, writes its events to the log and hands it the commands.
"""

import ctypes
import dataclasses
import json
import os
import shutil
import signal
import sys
import tempfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NoReturn

import scenes
from journal import Journal
from scenes import Launch

PAGE = Path(__file__).parent / "page"
PR_SET_PDEATHSIG = 1
FIREFOX_PREFERENCES = {
    "app.normandy.enabled": False,
    "browser.aboutwelcome.enabled": False,
    "browser.preonboarding.enabled": False,
    "browser.shell.checkDefaultBrowser": False,
    "browser.startup.homepage_override.mstone": "ignore",
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.allow_scripts_to_close_windows": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "signon.rememberSignons": False,
    "termsofuse.bypassNotification": True,
    "toolkit.telemetry.reportingpolicy.firstRun": False,
}


def make_server(launch: Launch, journal: Journal) -> ThreadingHTTPServer:
    browser = os.getpid()
    setup = {
        **dataclasses.asdict(launch.scene),
        "pid": browser,
        "lateDialogMs": scenes.LATE_DIALOG_MS,
        "dialogTitle": scenes.DIALOG_TITLE,
        "dialogField": dataclasses.asdict(scenes.DIALOG_FIELD),
        "gridColumns": scenes.GRID_COLUMNS,
    }
    files = {
        "/": ("text/html", (PAGE / "index.html").read_bytes()),
        "/scene": ("application/json", json.dumps(setup).encode()),
        **{f"/{js.name}": ("text/javascript", js.read_bytes()) for js in PAGE.glob("*.js")},
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path == "/commands":
                self.begin("text/event-stream")
                for line in sys.stdin.buffer:
                    self.wfile.write(b"data: " + line + b"\n")
            elif self.path in files:
                kind, body = files[self.path]
                self.begin(kind)
                self.wfile.write(body)
            else:
                self.send_error(404)

        def do_POST(self) -> None:
            for record in json.loads(self.rfile.read(int(self.headers["Content-Length"]))):
                journal.write(*record)
                if record[1] == "kill" and record[0] in ("done", "fired"):
                    os.kill(browser, signal.SIGKILL)
            self.begin("text/plain")

        def begin(self, kind: str) -> None:
            self.send_response(200)
            self.send_header("Content-Type", f"{kind}; charset=utf-8")
            self.end_headers()

        def log_message(self, format: str, *args: object) -> None:
            pass

    return ThreadingHTTPServer(("127.0.0.1", 0), Handler)


def serve_until_parent_exits(server: ThreadingHTTPServer, profile: str) -> NoReturn:
    def leave(*_: object) -> NoReturn:
        shutil.rmtree(profile, ignore_errors=True)
        os._exit(0)

    signal.signal(signal.SIGTERM, leave)
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)
    server.serve_forever()
    leave()


def installed(*programs: str) -> str:
    return next(filter(shutil.which, programs), programs[0])


def chromium(launch: Launch, profile: str, url: str) -> list[str]:
    command = [
        installed("chromium", "google-chrome", "chromium-browser"),
        f"--user-data-dir={profile}",
        f"--window-size={launch.scene.width},{launch.scene.height + 60}",
        "--window-position=20,20",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-gpu",
        "--disable-sync",
        "--force-renderer-accessibility",
        "--lang=en-US",
        "--no-default-browser-check",
        "--no-first-run",
        "--no-proxy-server",
        "--password-store=basic",
        # Keeps the warning bars about these switches out of the window.
        "--test-type",
    ]
    if os.geteuid() == 0:
        command.append("--no-sandbox")
    os.environ["ACCESSIBILITY_ENABLED"] = "1"
    return [*command, url]


def firefox(launch: Launch, profile: str, url: str) -> list[str]:
    preferences = (f'user_pref("{k}", {json.dumps(v)});\n' for k, v in FIREFOX_PREFERENCES.items())
    Path(profile, "user.js").write_text("".join(preferences))
    os.environ["GNOME_ACCESSIBILITY"] = "1"
    size = ["--width", str(launch.scene.width), "--height", str(launch.scene.height + 60)]
    return [installed("firefox-esr", "firefox"), "--no-remote", "--profile", profile, *size, url]


def run(launch: Launch, journal: Journal) -> None:
    server = make_server(launch, journal)
    profile = tempfile.mkdtemp(prefix="fixture-profile-")
    if os.fork() == 0:
        serve_until_parent_exits(server, profile)
    browser = chromium if launch.toolkit == "chromium" else firefox
    command = browser(launch, profile, launch.url or f"http://127.0.0.1:{server.server_port}/")
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    os.execvp(command[0], command)

import os
import signal

from hypothesis import settings

pytest_plugins = ["pages"]
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it

settings.register_profile(
    "repeatable",
    derandomize="COUNTERPLAY_SESSIONS" not in os.environ,
    deadline=None,
    database=None,
    max_examples=25,
)
settings.load_profile("repeatable")


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="try every algorithm everywhere")

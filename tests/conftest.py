from hypothesis import settings

settings.register_profile(
    "repeatable", derandomize=True, deadline=None, database=None, max_examples=25
)
settings.load_profile("repeatable")


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="try every algorithm everywhere")

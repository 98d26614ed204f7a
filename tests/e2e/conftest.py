import pytest


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Keeps what a test's programs write, tokens and caches too, in a folder of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("LANG", "C.UTF-8")

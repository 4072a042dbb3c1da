import pytest


@pytest.fixture(autouse=True)
def own_folders(tmp_path_factory, monkeypatch):
    """The probe copies the working folder, and saved files leave a receipt in the user's."""
    monkeypatch.chdir(tmp_path_factory.mktemp("working"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / "state"))
